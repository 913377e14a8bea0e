"""`nnlp evaluate`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from .options import AsJson, Device, ModelFolder, Pooling, Translating
from .score_tables import Table, totals_table, type_table


def evaluate(
    model: ModelFolder,
    file: Annotated[
        Path, typer.Argument(help="Like the training corpus; for vectors, pairs or analogies.")
    ],
    target: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="A translator's references, or a second text for subwords."
        ),
    ] = None,
    as_json: AsJson = False,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also save the scores, as JSON.")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write an HTML page on the errors.")
    ] = None,
    pooling: Pooling = None,
    assignments: Translating = None,
    device: Device = "auto",
) -> None:
    """Score a model on a corpus, with the corpus's own words and sentences."""
    from hf_models import InputError
    from hf_models.corpora.iob import IOB_SUFFIXES
    from hf_models.corpora.text import format_suffix, to_json

    from ..components.labelling import LabellingPipe
    from ..components.language_model import LanguageModelPipe
    from ..components.pieces import PiecesPipe
    from ..components.vectors import VectorsPipe
    from ..corpus import is_labelled
    from .pipelines import head_of, last_of, load_pipeline, translator_with

    for corpus in filter(None, (file, target)):
        if any(path and path.exists() and path.samefile(corpus) for path in (output, report)):
            raise InputError(f"{corpus} is the corpus; name another file to write.")
    nlp, pipes = load_pipeline(model, device=device, pooling=pooling)
    vectors, language_model = last_of(pipes, VectorsPipe), last_of(pipes, LanguageModelPipe)
    labellers = [pipe for pipe in pipes if isinstance(pipe, LabellingPipe)]
    pieces, is_mixed = last_of(pipes, PiecesPipe), vectors or language_model
    translator = translator_with(pipes, assignments)
    head = head_of(pipes)
    if target and not (pieces or translator or (head and head.takes_target)):
        raise InputError("--target is for a translator, cove, xlm or subwords; leave it out.")
    has_tags = labellers and format_suffix(file) in (".conllu", *IOB_SUFFIXES)
    if head and not (has_tags or report or (target and not head.takes_target)):
        scores, table = _score_records(nlp, head, file, target)
    elif labellers and not target and (not (is_mixed or translator) or is_labelled(file)):
        scores, table = _score_labels(nlp, labellers, model, file, report)
    elif report:
        raise InputError("--report is for tags and entities; leave it out.")
    elif translator and (target or not is_mixed):
        scores, table = _score_translations(nlp, translator, file, target)
    elif target or not is_mixed:
        scores, table = _score_pieces(nlp, pieces, file, target)
    elif vectors and (not language_model or _is_benchmark(file)):
        scores, table = _score_vectors(nlp, vectors, file)
    else:
        scores, table = _score_records(nlp, language_model, file, None)
    if output:
        output.write_text(to_json(scores, indent=2) + "\n", encoding="utf-8")
    if as_json:
        print(to_json(scores))
        return
    for name, *cells in table:
        print((f"{name:<24}" + "".join(f"{cell:>10}" for cell in cells)).rstrip())


def _score_records(
    nlp: Any, pipe: Any, file: Path, target: Path | None
) -> tuple[dict[str, Any], Table]:
    from ..parallel_corpus import read_pairs
    from .pipelines import check_scorable

    records = read_pairs(nlp, file, target) if target else pipe.read(nlp, file)
    check_scorable(pipe, records, file)
    scores = pipe.task.evaluate(records)
    return scores, totals_table(scores, pipe.score_heading)


def _score_translations(
    nlp: Any, pipe: Any, file: Path, target: Path | None
) -> tuple[dict[str, Any], Table]:
    from ..parallel_corpus import read_pairs
    from .pipelines import check_scorable

    pairs = read_pairs(nlp, file, target)
    check_scorable(pipe, pairs, file)
    scores = pipe.task.evaluate(pairs, **pipe.options)
    return scores, totals_table(scores, "BLEU")


def _score_pieces(
    nlp: Any, pipe: Any, file: Path, target: Path | None
) -> tuple[dict[str, Any], Table]:
    from hf_models.tokenization.subwords.scoring import score_subwords

    from ..text_corpus import read_whole_texts

    texts = (read_whole_texts(nlp, [path]) for path in (file, target) if path)
    scores = score_subwords(pipe.subwords, *texts)
    return scores, totals_table(scores, "Pieces a word")


def _is_benchmark(file: Path) -> bool:
    from hf_models import InputError, read_benchmark

    try:
        return bool(read_benchmark(file))
    except InputError as error:
        return f"{file}, line" in str(error)  # It is one, with a bad row.


def _score_vectors(nlp: Any, pipe: Any, file: Path) -> tuple[dict[str, Any], Table]:
    from hf_models import read_benchmark

    from ..splitting import word_spans_of
    from .pipelines import check_scorable

    benchmark = read_benchmark(file)
    check_scorable(pipe, benchmark, file)
    scores = pipe.task.evaluate(benchmark, pipe.cfg["pooling"], word_spans_of(nlp))
    return scores, totals_table(scores, "Accuracy" if "questions" in scores else None)


def _score_labels(
    nlp: Any, pipes: list[Any], model: Path, file: Path, report: Path | None
) -> tuple[dict[str, Any], Table]:
    from hf_models.models.labelling.analysis import analyse

    from .pages import render
    from .pipelines import read_for_scoring

    pipe, records = read_for_scoring(nlp, pipes, file)
    with pipe.task.remembering():
        scores, analysis = pipe.task.evaluate(records), analyse(pipe.task, records)
    scores["calibration_error"] = analysis.calibration_error
    totals, types = totals_table(scores, pipe.score_heading), type_table(scores.get("types", {}))
    if report:
        names = {"model": model.resolve().name, "corpus": file.name}
        page = render("report.html", **names, scores=totals, types=types, **analysis._asdict())
        report.write_text("".join(page), encoding="utf-8")
    return scores, [*totals, *([[""]] if types else []), *types]
