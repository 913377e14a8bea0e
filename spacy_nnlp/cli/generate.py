"""`nnlp next`, `nnlp sample` and `nnlp rescore`"""

import math
import sys
from typing import Annotated

import typer

from .options import Device, ModelFolder, Seed

Start = Annotated[str, typer.Argument(help="The start of a sentence.")]
Count = Annotated[int, typer.Option(min=1, max=10_000, metavar="N", help="How many to print.")]


def next_words(model: ModelFolder, text: Start = "", count: Count = 10) -> None:
    """Print the likeliest next words, with their probabilities."""
    from .pipelines import load_language_model

    pipe, sentences = load_language_model(model, "cpu")
    for word, chance in pipe.task.next_words((sentences(text) or [[]])[-1], count):
        print(f"{word}\t{chance:.6g}")


def sample(
    model: ModelFolder,
    text: Start = "",
    count: Count = 1,
    temperature: Annotated[float, typer.Option(help="Under 1, likely words are likelier.")] = 1.0,
    max_words: Annotated[int, typer.Option(min=1, help="The most words to add.")] = 200,
    seed: Seed = 0,
    device: Device = "auto",
) -> None:
    """Print sentences that are drawn from a language model."""
    from transformers import set_seed

    from .pipelines import load_language_model

    pipe, sentences = load_language_model(model, device)
    set_seed(seed)
    for words in pipe.task.sample((sentences(text) or [[]])[-1], count, temperature, max_words):
        print(*text.split(), *words)


def rescore(
    model: ModelFolder,
    file: Annotated[
        str, typer.Argument(help="Moses's format or JSONL. - is standard input.")
    ] = "-",
    weight: Annotated[float, typer.Option(help="Of the log-probability, beside the score.")] = 1.0,
    word_bonus: Annotated[float, typer.Option(help="Added for each word.")] = 0.0,
    best: Annotated[bool, typer.Option("--best", help="Print only each list's best text.")] = False,
    device: Device = "auto",
) -> None:
    """Add a language model's scores to n-best lists, and sort them again."""
    from hf_models.corpora.n_best import format_n_best, read_n_best
    from hf_models.errors import InputError

    from .pipelines import load_language_model

    if not math.isfinite(weight + word_bonus):
        raise InputError("--weight and --word-bonus must be finite numbers.")
    pipe, sentences = load_language_model(model, device)
    for found in read_n_best(file):
        texts = [one.text for one in found.hypotheses]
        scores = [one.score for one in found.hypotheses]
        ranking = pipe.task.rescore(texts, scores, weight, word_bonus, sentences)
        if best:
            print(*(ranking[0]["text"].split() if ranking else ()))
        else:
            sys.stdout.write(format_n_best(found, ranking))
