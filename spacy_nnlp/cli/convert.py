"""`nnlp import` and `nnlp export`"""

import tempfile
from pathlib import Path
from typing import Annotated, Literal

import typer

from .options import Lang, ModelFolder, Output, Pretokenized


def import_vectors(
    file: Annotated[Path, typer.Argument(help="word2vec text or binary, GloVe, or .vec.")],
    output: Output,
    corpus: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Text in which to count the words, for SIF."),
    ] = None,
    lang: Lang = "xx",
    pretokenized: Pretokenized = False,
    overwrite: Annotated[bool, typer.Option(help="Replace the pipeline at DIR.")] = False,
) -> None:
    """Make a spaCy pipeline from a file of word vectors."""
    from hf_models import Word2VecTask
    from hf_models.models import KINDS

    from ..splitting import splitting_rules
    from .output_folder import OutputFolder
    from .pipelines import blank_pipeline
    from .recipes import say

    folder = OutputFolder(output, overwrite=overwrite, resume=False)
    nlp, pipe = blank_pipeline(KINDS["word2vec"], lang, pretokenized, {})
    text = pipe.read(nlp, *corpus) if corpus else None
    pipe.shim.task = Word2VecTask.from_file(file, text, splitting_rules(nlp.tokenizer))
    folder.begin(None)
    folder.finish(nlp)
    config = pipe.task.model.config
    case = "read in lower case" if config.lowercase else "told apart by case"
    say(f"Saved {output}: {config.vocab_size:,} words, {case}, with {config.dim} dimensions.")


def export(
    model: ModelFolder,
    to: Annotated[Literal["word2vec-text", "word2vec-binary"], typer.Option(help="The format.")],
    output: Annotated[
        Path, typer.Option(metavar="FILE", help="It is compressed if named .gz, .bz2 or .xz.")
    ],
    overwrite: Annotated[bool, typer.Option(help="Replace FILE if it exists.")] = False,
) -> None:
    """Write a pipeline's word vectors for other programs."""
    from hf_models import InputError, write_vectors

    from .pipelines import load_vectors

    if output.is_dir() or not output.parent.is_dir():
        raise InputError(f"Cannot write {output}; name a file in a folder that exists.")
    if output.exists() and not (overwrite and output.is_file()):
        raise InputError(f"{output} exists; choose another --output, or add --overwrite.")
    table = load_vectors(model).table()
    # The file is whole or absent.
    with tempfile.TemporaryDirectory(dir=output.parent) as folder:
        write_vectors(Path(folder, output.name), *table, binary=to == "word2vec-binary")
        Path(folder, output.name).replace(output)
