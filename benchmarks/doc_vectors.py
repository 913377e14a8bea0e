"""Time `doc.vector` beside spaCy's own averaging of the same table, through each interface.

python benchmarks/doc_vectors.py VECTORS dev.conllu test.conllu
"""

import statistics
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import spacy
import torch
import typer
from speed import CASES, ROUNDS, Corpus, words_per_second
from transformers import logging


def with_vectors(run: Callable[..., Any], nlp: Any, inputs: list[Any]) -> list[Any]:
    return [doc.vector for doc in run(nlp, inputs)]


def compare_speed(vectors: Path, warm_up: Path, test: Path, threads: int = 1) -> None:
    torch.set_num_threads(threads)
    logging.disable_progress_bar()
    corpora = Corpus(warm_up), Corpus(test)
    print(f"Words/s on {threads} thread(s), median of {ROUNDS} interleaved rounds")
    print(f"{'':<24}{'spaCy':>10}{'ours':>10}{'ratio':>8}")
    for name, (inputs, run) in CASES.items():
        case = inputs, partial(with_vectors, run), *corpora
        rounds = [
            [
                words_per_second(spacy.load(vectors, exclude=e), *case)
                for e in (["nnlp_vectors"], [])
            ]
            for _ in range(ROUNDS)
        ]
        peer, ours = map(statistics.median, zip(*rounds, strict=True))
        print(f"{name:<24}{peer:>10,.0f}{ours:>10,.0f}{ours / peer:>7.1f}x", flush=True)


if __name__ == "__main__":
    typer.run(compare_speed)
