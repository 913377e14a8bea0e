"""Precision, recall and F1 over entities, which must match in both ends and in type."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import datasets
import evaluate

from hf_models.entities import Entity, Tags, entities_of, split_tag

_SCHEMES = ("IOB1", "IOB2", "BIOES", "IOBES", "BILOU")
_USAGE = """
Args:
    predictions, references: a list of tags for each sentence. A reference tag of None is
        unknown, and a predicted entity that includes its word is not scored.
    scheme: IOB1, IOB2, BIOES (or IOBES) or BILOU. By default BIOES if any tag is particular to
        it or to BILOU, and else IOB2. As in seqeval's strict mode, a run of tags that breaks
        the scheme is no entity.
Returns:
    score, precision, recall: F1 and its parts, over all entities, from 0 to 100.
    entities: how many the references have.
    types: the same four for each type.
"""


class EntityF1(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        tags = datasets.List(datasets.Value("string"))
        return evaluate.MetricInfo(
            description=__doc__,
            citation="",
            inputs_description=_USAGE,
            features=datasets.Features({"predictions": tags, "references": tags}),
        )

    def add_batch(self, *, predictions: Any = None, references: Any = None, **kwargs: Any) -> None:
        """Add sentences."""
        if any(isinstance(tags, str) for tags in (*predictions, *references)):
            raise ValueError(f"Each sentence must be a list of tags.{_USAGE}")
        if list(map(len, predictions)) != list(map(len, references)):
            raise ValueError("Predictions and references must have the same sentences and words.")
        predictions, references = (
            [[tag or "" for tag in tags] for tags in side] for side in (predictions, references)
        )
        super().add_batch(predictions=predictions, references=references)

    def add(self, *, prediction: Any = None, reference: Any = None, **kwargs: Any) -> None:
        """Add one sentence."""
        self.add_batch(predictions=[prediction], references=[reference])

    def _compute(
        self, predictions: Sequence[Tags], references: Sequence[Tags], scheme: str | None = None
    ) -> dict[str, Any]:
        scheme = (scheme or _find_scheme(predictions, references)).upper()
        if scheme not in _SCHEMES:
            raise ValueError(f"Unknown scheme {scheme!r}; choose from {', '.join(_SCHEMES)}.")
        right, guessed, gold = Counter[str](), Counter[str](), Counter[str]()
        for prediction, reference in zip(predictions, references, strict=True):
            found = {e for e in _valid(prediction, scheme) if all(reference[e.start : e.end])}
            wanted = _valid(reference, scheme)
            for counter, entities in ((right, found & wanted), (guessed, found), (gold, wanted)):
                counter.update(entity.label for entity in entities)
        types = {t: _scores(right[t], guessed[t], gold[t]) for t in sorted(guessed | gold)}
        return {**_scores(right.total(), guessed.total(), gold.total()), "types": types}


def _find_scheme(predictions: Sequence[Tags], references: Sequence[Tags]) -> str:
    every_tag = {tag for tags in (*predictions, *references) for tag in tags if tag}
    if any(split_tag(tag)[0] in "ES" for tag in every_tag):
        return "BIOES"
    strict, lenient = (sum(len(_valid(tags, s)) for tags in references) for s in ("IOB2", "IOB1"))
    if 2 * strict < lenient:
        raise ValueError('Most reference entities open with I-; pass scheme="IOB1" or "IOB2".')
    return "IOB2"


def _valid(tags: Tags, scheme: str) -> set[Entity]:
    def prefix(position: int) -> str:
        return split_tag(tags[position] or "")[0]

    return {
        entity
        for entity in entities_of(tags)
        if scheme == "IOB1"
        or (prefix(entity.start) in "BS" and (scheme == "IOB2" or prefix(entity.end - 1) in "ES"))
    }


def _scores(right: int, guessed: int, gold: int) -> dict[str, float]:
    return {
        "score": 200 * right / max(guessed + gold, 1),
        "precision": 100 * right / max(guessed, 1),
        "recall": 100 * right / max(gold, 1),
        "entities": gold,
    }
