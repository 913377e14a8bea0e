"""Holding found entities against a corpus, as far as it knows."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from ... import metrics
from ...corpora.entity_records import EntitySentence, entity_tags
from ...entities import Entity, entities_of, iob2_tags, settled
from ..labelling.calibration import Outcome

Found = dict[Entity, float]
"""Entities, in order, each with the probability of exactly that span and type."""


def judge(sentence: EntitySentence, found: Found) -> Iterator[Outcome]:
    words, tags = sentence["words"], settled(entity_tags(sentence))
    gold = entities_of(tags)
    unmatched = {(start, end): label for start, end, label in gold}
    for (start, end, label), chance in found.items():
        if all(tags[start:end]):
            match = unmatched.pop((start, end), None)
            first = bisect_right(gold, start, key=lambda entity: entity.end)
            near = [] if match else gold[first : bisect_left(gold, (end,))]
            note = "; ".join(f"{e.label}: {' '.join(words[e.start : e.end])}" for e in near)
            yield Outcome(words, start, end, match, label, chance, note)
    for (start, end), label in unmatched.items():
        yield Outcome(words, start, end, label, None)


def score(found: Sequence[Collection[Entity]], records: Sequence[EntitySentence]) -> dict[str, Any]:
    result: dict[str, Any] = metrics.load("entity_f1").compute(
        predictions=[
            iob2_tags(one, len(s["words"])) for one, s in zip(found, records, strict=True)
        ],
        references=[settled(entity_tags(sentence)) for sentence in records],
        scheme="IOB2",
    )
    return result
