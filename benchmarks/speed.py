"""Time a trained tagger or NER model beside a trained spaCy pipeline, on text that neither has met.

python benchmarks/speed.py OURS THEIRS dev.conllu test.conllu
"""

import gc
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import spacy
import torch
import typer
from spacy.language import Language
from spacy.tokens import Doc
from transformers import logging

from hf_models import NerTask, read_conllu
from hf_models.corpora.text import format_suffix, read_lines

ROUNDS = 5


class Corpus:
    def __init__(self, path: Path) -> None:
        records = read_conllu(path) if format_suffix(path) == ".conllu" else NerTask.read(path)
        self.sentences = [sentence["words"] for sentence in records]
        self.words = sum(map(len, self.sentences))
        prefix = "# text = "
        texts = [line[len(prefix) :] for _, line in read_lines(path) if line.startswith(prefix)]
        self.texts = texts or list(map(" ".join, self.sentences))

    def docs(self, nlp: Language) -> list[Doc]:
        return [Doc(nlp.vocab, words) for words in self.sentences]

    def one_doc(self, nlp: Language) -> list[Doc]:
        return [Doc(nlp.vocab, [word for words in self.sentences for word in words])]

    def raw(self, nlp: Language) -> list[str]:
        return self.texts


def load_float32(folder: Path) -> Language:
    component = next(folder.glob("nnlp_*")).name
    return spacy.load(folder, config={f"components.{component}.precision": "float32"})


def in_bulk(nlp: Language, inputs: list[Any]) -> list[Any]:
    return list(nlp.pipe(inputs))


def one_by_one(nlp: Any, inputs: list[Any]) -> list[Any]:
    return list(map(nlp, inputs))


CASES: dict[str, tuple[Callable[..., Any], Callable[..., Any]]] = {
    "nlp.pipe, tokenised": (Corpus.docs, in_bulk),
    "nlp.pipe, raw text": (Corpus.raw, in_bulk),
    "one sentence a call": (Corpus.docs, one_by_one),
    "one long Doc": (Corpus.one_doc, one_by_one),
}


def words_per_second(
    system: Any, inputs: Callable[..., list[Any]], run: Callable[..., Any], *corpora: Corpus
) -> float:
    """Warm a freshly loaded system up on the first corpus, and time one pass over the second."""
    warm_up, timed = corpora
    run(system, inputs(warm_up, system))
    batch = inputs(timed, system)
    gc.collect()
    start = time.perf_counter()
    run(system, batch)
    return timed.words / (time.perf_counter() - start)


def compare_speed(ours: Path, theirs: Path, warm_up: Path, test: Path, threads: int = 1) -> None:
    """spaCy's own components run on one thread, whatever THREADS is."""
    torch.set_num_threads(threads)
    logging.disable_progress_bar()
    corpora = Corpus(warm_up), Corpus(test)
    loaders = [
        lambda: spacy.load(theirs),
        lambda: spacy.load(ours),
        lambda: load_float32(ours),
    ]
    print(f"Words/s on {threads} thread(s), median of {ROUNDS} interleaved rounds")
    print(f"{'':<24}{'spaCy':>10}{'ours':>10}{'ratio':>8}{'float32':>10}{'ratio':>8}")
    for name, case in CASES.items():
        rounds = [
            [words_per_second(load(), *case, *corpora) for load in loaders] for _ in range(ROUNDS)
        ]
        peer, *speeds = map(statistics.median, zip(*rounds, strict=True))
        cells = "".join(f"{speed:>10,.0f}{speed / peer:>7.1f}x" for speed in speeds)
        print(f"{name:<24}{peer:>10,.0f}{cells}", flush=True)


if __name__ == "__main__":
    typer.run(compare_speed)
