"""Tagging accuracy for each column, for all of them at once, and on unseen words."""

from collections.abc import Sequence
from typing import Any

import datasets
import evaluate
import numpy as np

_COLUMNS = ("upos", "xpos", "feats")
_USAGE = """
Args:
    predictions, references: a dict for each sentence, with a list of values, one a word, under
        any of "upos", "xpos" and "feats". A reference value of None is unknown and is not scored.
    unseen: optionally, a list for each sentence that is True for words not seen in training.
Returns:
    score: the percentage of words whose known values are all right.
    upos, xpos, feats: the percentage right in each column that has known values.
    unseen: `score` over the unseen words, if there are any.
    words, unseen_words: how many words were scored.
"""


class TagAccuracy(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        sentence = {column: datasets.List(datasets.Value("string")) for column in _COLUMNS}
        return evaluate.MetricInfo(
            description=__doc__,
            citation="",
            inputs_description=_USAGE,
            features=datasets.Features({"predictions": sentence, "references": sentence}),
        )

    def add_batch(self, *, predictions: Any = None, references: Any = None, **kwargs: Any) -> None:
        """Add sentences, which need only the columns that they have."""
        if len(predictions) != len(references):
            raise ValueError(
                f"Got {len(predictions)} predictions for {len(references)} references."
            )
        pairs = list(map(_complete, predictions, references))
        super().add_batch(predictions=[p for p, _ in pairs], references=[r for _, r in pairs])

    def add(self, *, prediction: Any = None, reference: Any = None, **kwargs: Any) -> None:
        """Add one sentence."""
        self.add_batch(predictions=[prediction], references=[reference])

    def _compute(
        self,
        predictions: Sequence[dict[str, Any]],
        references: Sequence[dict[str, Any]],
        unseen: Sequence[Sequence[bool]] | None = None,
    ) -> dict[str, float]:
        guessed, gold = (
            np.array([[v for s in sentences for v in s[column]] for column in _COLUMNS], object)
            for sentences in (predictions, references)
        )
        known = gold.astype(bool)
        right = guessed == gold
        scored, all_right = known.any(axis=0), (right | ~known).all(axis=0)
        if not scored.any():
            raise ValueError("No word in the references has a known tag.")
        result = {"score": 100 * float(all_right[scored].mean())}
        for column, is_right, is_known in zip(_COLUMNS, right, known, strict=True):
            if is_known.any():
                result[column] = 100 * float(is_right[is_known].mean())
        result["words"] = int(scored.sum())
        if unseen is not None:
            if [len(flags) for flags in unseen] != [len(s["upos"]) for s in references]:
                raise ValueError("`unseen` needs one flag for each word of each sentence.")
            is_new = np.array([flag for flags in unseen for flag in flags], bool) & scored
            if is_new.any():
                result["unseen"] = 100 * float(all_right[is_new].mean())
            result["unseen_words"] = int(is_new.sum())
        return result


def _complete(prediction: Any, reference: Any) -> list[dict[str, list[str]]]:
    """Both sentences with every column present, and "" for what is unknown."""
    pair = (prediction, reference)
    if not all(isinstance(sentence, dict) for sentence in pair):
        raise ValueError(f"Each sentence must be a dict of columns.{_USAGE}")
    given = [sentence[c] for sentence in pair for c in _COLUMNS if sentence.get(c) is not None]
    if len(set(map(len, given))) != 1 or any(isinstance(values, str) for values in given):
        raise ValueError("Each column of a prediction and its reference must list the same words.")
    unknown = [None] * len(given[0])
    return [
        {c: [v or "" for v in sentence.get(c) or unknown] for c in _COLUMNS} for sentence in pair
    ]
