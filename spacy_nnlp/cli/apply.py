"""`nnlp apply`"""

import sys
from collections.abc import Iterator
from typing import Annotated, Literal

import typer

from .options import Device, ModelFolder, Pooling, Translating


def apply(
    model: ModelFolder,
    file: Annotated[
        str,
        typer.Argument(help="A text a line, or a corpus by its extension. - is standard input."),
    ] = "-",
    output_format: Annotated[
        Literal["text", "conllu", "jsonl", "html"], typer.Option("--format", help="What to print.")
    ] = "text",
    n_best: Annotated[
        int | None,
        typer.Option(metavar="N", help="Print the N likeliest results for each text."),
    ] = None,
    pooling: Pooling = None,
    assignments: Translating = None,
    device: Device = "auto",
) -> None:
    """Print tags, entities, classes, answers, vectors, scores or translations, as input arrives."""
    from hf_models import InputError
    from hf_models.settings import check_n_best

    from ..components.labelling import LabellingPipe
    from ..components.language_model import LanguageModelPipe
    from ..components.pieces import PiecesPipe
    from ..components.textcat import TextcatPipe
    from ..components.vectors import VectorsPipe
    from .head_lines import PRINTERS, head_lines
    from .line_pieces import line_cutter
    from .line_scores import line_scorer
    from .line_translations import heat_map_page, line_translator
    from .output_formats import FORMATS, Result
    from .pipelines import head_of, last_of, load_pipeline, translator_with
    from .sources import read_sources
    from .streaming import ready_batches

    if n_best is not None:
        check_n_best(n_best)
        if output_format not in ("text", "jsonl"):
            raise InputError(f"{output_format} holds one tagging; use --format text or jsonl.")
    nlp, pipes = load_pipeline(model, device=device, n_best=n_best or 0, pooling=pooling)
    vectors, language_model = last_of(pipes, VectorsPipe), last_of(pipes, LanguageModelPipe)
    pieces, translator = last_of(pipes, PiecesPipe), translator_with(pipes, assignments)
    head, has_cats = head_of(pipes), last_of(pipes, TextcatPipe)
    if head and all(type(pipe) in PRINTERS for pipe in pipes):
        if n_best or output_format not in ("text", "jsonl"):
            raise InputError(f"{model} gives no tags; use --format text or jsonl, and no --n-best.")
        for batch_lines in head_lines(nlp, head, file, output_format == "jsonl"):
            sys.stdout.writelines(batch_lines)
            sys.stdout.flush()
        return
    is_alone, pipes = len(pipes) == 1, [pipe for pipe in pipes if isinstance(pipe, LabellingPipe)]
    # Texts that are translated stay in line with their file, as `nnlp metrics` reads it.
    batches = ready_batches(read_sources(file, "\n" if translator else None), nlp.batch_size)
    as_json, lines = output_format == "jsonl", None
    if translator and output_format == "html":
        sys.stdout.writelines(heat_map_page(translator, batches))
        return
    if not pipes and output_format not in ("text", "jsonl"):
        raise InputError(f"{model} gives no tags; use --format text or jsonl.")
    if translator and (is_alone or output_format == "text"):
        lines = line_translator(nlp, translator, as_json)
    elif pieces and is_alone:
        lines = line_cutter(pieces.subwords, as_json, n_best)
    elif n_best and not (pipes or translator):
        raise InputError(f"{model} gives no tags; leave out --n-best.")
    elif language_model and not pipes and (is_alone or not as_json):
        lines = line_scorer(nlp, language_model, as_json)
    if lines:
        for batch in batches:
            sys.stdout.writelines(lines(batch))
            sys.stdout.flush()
        return
    ranked = [pipe.alternatives_name for pipe in pipes if n_best]

    def results() -> Iterator[Result]:
        for batch in batches:
            docs = nlp.pipe(source.to_doc(nlp) for source in batch)
            for source, doc in zip(batch, docs, strict=True):
                annotations = {pipe.task.annotation_name: pipe.annotations(doc) for pipe in pipes}
                others = language_model.totals(doc) if language_model else {}
                others |= {"pieces": doc._.pieces} if pieces else {}
                others |= {"cats": doc.cats} if has_cats else {}
                others |= translator.totals(doc) if translator else {}
                alternatives = {name: doc._.get(name) for name in ranked}
                yield Result(source, doc, annotations, alternatives, others, vectors is not None)
            sys.stdout.flush()

    sys.stdout.writelines(FORMATS[output_format](results()))
    sys.stdout.flush()
