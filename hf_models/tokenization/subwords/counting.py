"""From a corpus to what a vocabulary is learnt from: an alphabet, and the runs of its letters."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from tokenizers import Tokenizer
from tokenizers.models import BPE, Model
from tokenizers.pre_tokenizers import CharDelimiterSplit

from ...errors import InputError
from .notation import SPACE, assemble
from .transliteration import CLOSE, OPEN

_ALPHABET_SHARE = 0.75
# The trainers slow down on longer runs, and learn no more from them.
_LONGEST_RUN = 128
_RUNS_IN_LINE = 4096


def count_runs(texts: Iterable[str], transliterate: bool) -> Counter[str]:
    """The stretches of symbols that no piece crosses."""
    words: Counter[str] = Counter()
    for text in texts:
        words.update(text.split())
    if not words:
        raise InputError("The corpus has no words; give a file of text.")
    notation, runs = assemble(BPE(), transliterate), Counter[str]()
    for word, count in words.items():
        for run, _ in notation.pre_tokenizer.pre_tokenize_str(
            notation.normalizer.normalize_str(word)
        ):
            runs[run] += count
    return runs


def choose_alphabet(runs: Counter[str], room: int, transliterate: bool) -> list[str]:
    """The commonest characters. The rest, and all white space, are spelt in bytes."""
    counts: Counter[str] = Counter()
    for run, count in runs.items():
        for character in run:
            counts[character] += count
    needed = [SPACE, *([OPEN, CLOSE] if transliterate else [])]
    others = [c for c in counts if c not in needed and c.isprintable() and not c.isspace()]
    others.sort(key=lambda character: (-counts[character], character))
    return (needed + others)[: int(_ALPHABET_SHARE * room)]


def spelt_runs(runs: Counter[str], letters: Iterable[str]) -> Counter[str]:
    """The runs, cut at the characters that are not among the letters."""
    pattern = re.compile(f"[{re.escape(''.join(letters))}]{{1,{_LONGEST_RUN}}}")
    parts: Counter[str] = Counter()
    for run, count in runs.items():
        for part in pattern.findall(run):
            parts[part] += count
    return parts


def run_trainer(model: Model, trainer: Any, runs: Counter[str]) -> dict[str, Any]:
    """The trained model's JSON. The library takes no counts, so each run is repeated."""
    learner = Tokenizer(model)
    learner.pre_tokenizer = CharDelimiterSplit(" ")
    lines = (
        f"{run} " * min(count - done, _RUNS_IN_LINE)
        for run, count in sorted(runs.items())
        for done in range(0, count, _RUNS_IN_LINE)
    )
    learner.train_from_iterator(lines, trainer)
    return dict(json.loads(learner.to_str())["model"])
