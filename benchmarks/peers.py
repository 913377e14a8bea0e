"""Training the systems that ours are compared with."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pycrfsuite
from spacy.cli.init_config import init_config
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from thinc.api import Config

from hf_models.corpora.tagged import TaggedSentence, tags_of

MAX_EPOCHS = 25
CRFSUITE = {"c2": 0.1, "max_iterations": 12, "calibration.samples": 200}


def efficiency_config(
    lang: str, components: list[str], reader: dict[str, Any], train_file: Path, dev_file: Path
) -> Config:
    config = init_config(lang=lang, pipeline=components, optimize="efficiency")
    config["training"]["max_epochs"] = MAX_EPOCHS
    for name, path in (("train", train_file), ("dev", dev_file)):
        config["corpora"][name] = {**reader, "path": str(path)}
    return config


def train_spacy(config: Config, output: Path) -> Path:
    """What `spacy train` does, unless `output` holds a finished run. Returns the best model."""
    seconds = output / "seconds"
    if not seconds.exists():
        output.mkdir(parents=True, exist_ok=True)
        start = time.perf_counter()
        train(init_nlp(config), output)
        seconds.write_text(f"{time.perf_counter() - start:.0f}")
    return output / "model-best"


def train_crfsuite(sentences: Sequence[TaggedSentence], output: Path) -> None:
    """By SGD, since a pass costs tags**2 for each word and L-BFGS needs many times as many."""
    trainer = pycrfsuite.Trainer("l2sgd", CRFSUITE)
    for sentence in sentences:
        trainer.append(*_crfsuite_pair(sentence))
    trainer.train(str(output))


def crfsuite_accuracy(model: Path, sentences: Sequence[TaggedSentence]) -> float:
    tagger = pycrfsuite.Tagger()
    tagger.open(str(model))
    right = [
        guess == label
        for features, labels in map(_crfsuite_pair, sentences)
        for guess, label in zip(tagger.tag(features), labels, strict=True)
    ]
    return 100 * sum(right) / len(right)


def _crfsuite_pair(sentence: TaggedSentence) -> tuple[list[list[str]], list[str]]:
    labels = ["\t".join(value or "" for value in tag) for tag in tags_of(sentence)]
    return list(map(linear_features, sentence["words"])), labels


def linear_features(word: str) -> list[str]:
    """Those of `network=linear`, written out as strings."""
    form = word.replace("İ", "i").lower()
    case = (word == word.lower(), word[1:] == word[1:].lower())
    return [
        f"form={form}",
        f"case={case.index(True) if any(case) else 2 + word.isupper()}",
        *(f"prefix{size}={form[:size]}" for size in range(1, 5)),
        *(f"suffix{size}={form[-size:]}" for size in range(1, 5)),
    ]
