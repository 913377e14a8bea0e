"""`nnlp import` and `nnlp export`"""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from .options import ModelFolder, Output, Pretokenized


def import_model(
    file: Annotated[Path, typer.Argument(help="word2vec text or binary, GloVe, .vec or ARPA.")],
    output: Output,
    corpus: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Text in which to count the words, for SIF."),
    ] = None,
    lang: Annotated[
        str | None, typer.Option(help="The language whose tokenizer splits raw text.")
    ] = None,
    pretokenized: Pretokenized = False,
    overwrite: Annotated[bool, typer.Option(help="Replace the pipeline at DIR.")] = False,
) -> None:
    """Make a spaCy pipeline from a file of word vectors, or from an n-gram model."""
    from hf_models import InputError, NgramTask, Word2VecTask
    from hf_models.corpora.arpa import is_arpa
    from hf_models.corpora.text import format_suffix

    from ..splitting import splitting_rules
    from .output_folder import OutputFolder
    from .pipelines import blank_pipeline
    from .recipes import say

    folder = OutputFolder(output, overwrite=overwrite, resume=False)
    if format_suffix(file) == ".arpa" or is_arpa(file):
        if corpus:
            raise InputError("--corpus is for word vectors; leave it out for an n-gram model.")
        nlp, pipe = blank_pipeline("ngram", lang or "xx", pretokenized or not lang, {})
        pipe.shim.task = NgramTask.from_arpa(file, splitting_rules(nlp.tokenizer))
        details = f"{sum(pipe.task.model.config.ngram_sizes):,} n-grams"
        if pipe.task.model.config.unknown_cost:
            details += ". It was trained on <unk>, of which an unknown word will get a millionth"
    else:
        nlp, pipe = blank_pipeline("word2vec", lang or "xx", pretokenized, {})
        text = pipe.read(nlp, *corpus) if corpus else None
        pipe.shim.task = Word2VecTask.from_file(file, text, splitting_rules(nlp.tokenizer))
        config = pipe.task.model.config
        case = "read in lower case" if config.lowercase else "told apart by case"
        details = f"{config.vocab_size:,} words, {case}, with {config.dim} dimensions"
    folder.begin()
    folder.finish(nlp)
    say(f"Saved {output}: {details}.")


def export(
    model: ModelFolder,
    to: Annotated[
        Literal["word2vec-text", "word2vec-binary", "arpa", "ctranslate2"],
        typer.Option(help="The format."),
    ],
    output: Annotated[
        Path, typer.Option(metavar="PATH", help="A file is compressed if named .gz, .bz2 or .xz.")
    ],
    overwrite: Annotated[bool, typer.Option(help="Replace PATH if it exists.")] = False,
) -> None:
    """Write a pipeline's word vectors, n-gram model or translator for other programs."""
    from hf_models import InputError, NgramTask, write_vectors

    from .pipelines import load_language_model, load_vectors

    if to == "ctranslate2":
        return _export_translator(model, output, overwrite)
    if output.is_dir() or not output.parent.is_dir():
        raise InputError(f"Cannot write {output}; name a file in a folder that exists.")
    if output.exists() and not (overwrite and output.is_file()):
        raise InputError(f"{output} exists; choose another --output, or add --overwrite.")
    if to == "arpa":
        task = load_language_model(model, "cpu")[0].task
        if not isinstance(task, NgramTask):
            raise InputError(f"{model} is a neural model; ARPA holds only `ngram` models.")
        write: Callable[[Path], None] = task.write_arpa
    else:
        table = load_vectors(model).table()._asdict()
        write = partial(write_vectors, **table, binary=to == "word2vec-binary")
    # The file is whole or absent.
    with tempfile.TemporaryDirectory(dir=output.parent) as folder:
        write(Path(folder, output.name))
        Path(folder, output.name).replace(output)
    return None


def _export_translator(model: Path, output: Path, overwrite: bool) -> None:
    from hf_models.errors import InputError
    from hf_models.models.translator.conversion import write_ctranslate2

    from .pipelines import load_pipeline, translator_with

    if not output.parent.is_dir() or Path.cwd().is_relative_to(output.resolve()):
        raise InputError(f"Cannot write {output}; name a new folder in one that exists.")
    if output.is_file() or any(output.glob("*")):
        if not (output / "model.bin").is_file():
            raise InputError(f"{output} exists and is no such model; choose another --output.")
        if not overwrite:
            raise InputError(f"{output} exists; choose another --output, or add --overwrite.")
    pipe = translator_with(load_pipeline(model, device="cpu")[1], None)
    if pipe is None:
        raise InputError(f"{model} has no translator; make one with `nnlp train translator`.")
    with tempfile.TemporaryDirectory(dir=output.parent) as work:
        folder = Path(work, "new")
        folder.mkdir()
        try:
            write_ctranslate2(pipe.task.model, pipe.task.tokenizer, folder, int8=True)
        except ValueError:
            kind = pipe.task.model.config.model_type
            raise InputError(f"CTranslate2 cannot run {kind}; use it through spaCy.") from None
        pipe.task.tokenizer.save_pretrained(folder)
        if output.exists():
            output.rename(Path(work, "old"))
        folder.rename(output)
