"""`nnlp neighbours` and `nnlp analogy`"""

from typing import Annotated

import typer

from .options import AsJson, ModelFolder

Count = Annotated[int, typer.Option(min=1, metavar="N", help="How many words to print.")]


def neighbours(
    model: ModelFolder,
    words: Annotated[list[str], typer.Argument(help="The words to look up.")],
    count: Count = 10,
    as_json: AsJson = False,
) -> None:
    """Print the words nearest to each word, with their cosines."""
    from .pipelines import load_vectors

    task = load_vectors(model)
    _print({word: task.neighbours(word, count) for word in words}, as_json)


def analogy(
    model: ModelFolder,
    words: Annotated[tuple[str, str, str], typer.Argument(metavar="A B C")],
    count: Count = 10,
    as_json: AsJson = False,
) -> None:
    """A is to B as C is to what? Print the likeliest words, with their cosines."""
    from .pipelines import load_vectors

    _print({" ".join(words): load_vectors(model).analogy(*words, count)}, as_json)


def _print(answers: dict[str, list[tuple[str, float]]], as_json: bool) -> None:
    if as_json:
        from hf_models.corpora.json_output import to_json

        print(to_json({question: dict(found) for question, found in answers.items()}))
        return
    for question, found in answers.items():
        for word, cosine in found:
            print(f"{question}\t{word}\t{cosine:.3f}")
