"""Reading, running and scoring an entity recogniser."""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from types import MappingProxyType
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ... import metrics
from ...corpora import EntitySentence, read_entities
from ...corpora.entity_records import entity_tags
from ...corpora.text import WordSpans
from ...entities import Entity, entities_of, iob2_tags, paragraph_starts
from ...errors import InputError
from ...tokenization.splitting import PUNCTUATION_RULES, WordSplitter
from ..labelling.calibration import Outcome
from ..labelling.passage import Passage
from ..labelling.prediction import Batch, map_batches
from ..labelling.task import Annotations, LabellingTask
from .configuration import NerConfig
from .features import BlendingSet
from .modeling import NerForTokenClassification
from .tagset import OUTSIDE_ID, EntityTagset

Found = dict[Entity, float]
"""Entities, in order, each with the probability of exactly that span and type."""


class NerTask(LabellingTask):
    config_class = NerConfig
    model_class = NerForTokenClassification
    adamw_defaults = MappingProxyType({"weight_decay": 0.3})
    annotation_name = "entities"
    model: NerForTokenClassification

    @staticmethod
    def read(*paths: str | Path, word_spans: WordSpans | None = None) -> list[EntitySentence]:
        return read_entities(*paths, word_spans=word_spans or WordSplitter(PUNCTUATION_RULES).spans)

    @staticmethod
    def _learn_tags(sentences: Sequence[EntitySentence], config: NerConfig) -> dict[str, Any]:
        types = sorted({e.label for s in sentences for e in entities_of(entity_tags(s))})
        if not types:
            raise InputError("The corpus has no entities; give one with tags such as B-PER.")
        tags = EntityTagset(types).tags
        return {
            "entity_types": types,
            "id2label": dict(enumerate(tags)),
            "label2id": {tag: i for i, tag in enumerate(tags)},
        }

    def training_set(self, records: Sequence[EntitySentence]) -> BlendingSet:
        return BlendingSet(records, self.encode, self.model.config.blend_rate)

    @staticmethod
    def sentence_ranges(passage: Passage) -> list[tuple[int, int]]:
        if "\n" not in passage.text:
            return passage.ranges()
        return passage.ranges(paragraph_starts(passage.text, [start for start, _ in passage.spans]))

    def predict(self, inputs: Sequence[Sequence[str]]) -> list[Found]:
        """The entities in lists of words."""
        return _share_out(self._find(inputs), list(map(len, inputs)))

    def annotate(self, passages: Sequence[Passage]) -> list[Annotations]:
        sentences = [words for passage in passages for words in self.sentences(passage)]
        sizes = [len(passage.spans) for passage in passages]
        starts = accumulate(sizes, initial=0)
        taken = [
            at + i for at, passage in zip(starts, passages, strict=False) for i in passage.taken
        ]
        return [
            [{**_as_dict(passage, entity), "score": score} for entity, score in found.items()]
            for passage, found in zip(
                passages, _share_out(self._find(sentences, taken), sizes), strict=True
            )
        ]

    def _find(self, sentences: Sequence[Sequence[str]], taken: Collection[int] = ()) -> Found:
        """Entities and `taken` are counted over the words of all the sentences."""
        is_taken = np.zeros(sum(map(len, sentences)), bool)
        is_taken[list(taken)] = True

        def decode(batch: Batch) -> list[tuple[Entity, float]]:
            emissions = _only_outside(batch.emissions, np.flatnonzero(is_taken[batch.positions]))
            temperature = self.model.config.confidence_temperature
            decoding = self.model.crf.decode(emissions, batch.lengths, temperature)
            entities = [e for e in self.model.tagset.entities(decoding.tags) if batch.kept[e.start]]
            starts, ends = np.array([entity[:2] for entity in entities], np.int64).reshape(-1, 2).T
            scores = decoding.span_probabilities(starts, ends).tolist()
            return [
                (Entity(at, at + end - start, label), score)
                for (start, end, label), at, score in zip(
                    entities, batch.positions[starts].tolist(), scores, strict=True
                )
            ]

        found: Found = {}
        reach = 0
        for batch in map_batches(decode, self.model, self.tokenizer, sentences):
            for entity, score in batch:
                # Two windows may disagree about an entity that lies across their border.
                if entity.start >= reach:
                    found[entity], reach = score, entity.end
        return found

    def _constrain(self, emissions: Tensor, passage: Passage) -> Tensor:
        return _only_outside(emissions, np.array(list(passage.taken), np.int64))

    def _describe(self, passage: Passage, path: np.ndarray) -> Annotations:
        return [_as_dict(passage, entity) for entity in self.model.tagset.entities(path)]

    def outcomes(self, records: Sequence[EntitySentence]) -> list[Outcome]:
        found = self.predict([sentence["words"] for sentence in records])
        return [outcome for pair in zip(records, found, strict=True) for outcome in _judge(*pair)]

    def can_score(self, records: Sequence[EntitySentence]) -> bool:
        types = self.model.tagset.types
        return any(e.label in types for s in records for e in entities_of(entity_tags(s)))

    def evaluate(self, records: Sequence[EntitySentence]) -> dict[str, Any]:
        return _score(self.predict([sentence["words"] for sentence in records]), records)

    def _score_paths(
        self, paths: Sequence[Any], records: Sequence[EntitySentence]
    ) -> dict[str, Any]:
        return _score(list(map(self.model.tagset.entities, paths)), records)


def _only_outside(emissions: Tensor, tokens: np.ndarray) -> Tensor:
    """Leave these tokens no tag but O, in place."""
    if len(tokens):
        emissions[torch.from_numpy(tokens), OUTSIDE_ID + 1 :] = -torch.inf
    return emissions


def _share_out(found: Found, sizes: list[int]) -> list[Found]:
    """From places among all the words to places in runs of these sizes."""
    firsts = list(accumulate(sizes, initial=0))
    shares: list[Found] = [{} for _ in sizes]
    for (start, end, label), score in found.items():
        run = bisect_right(firsts, start) - 1
        shares[run][Entity(start - firsts[run], end - firsts[run], label)] = score
    return shares


def _as_dict(passage: Passage, entity: Entity) -> dict[str, Any]:
    start, end = passage.spans[entity.start][0], passage.spans[entity.end - 1][1]
    return {
        "entity_group": entity.label,
        "word": passage.text[start:end],
        "start": start,
        "end": end,
    }


def _judge(sentence: EntitySentence, found: Found) -> Iterator[Outcome]:
    words, tags = sentence["words"], entity_tags(sentence)
    gold = entities_of(tags)
    unmatched = {(start, end): label for start, end, label in gold}
    for (start, end, label), score in found.items():
        if all(tags[start:end]):
            match = unmatched.pop((start, end), None)
            near = [] if match else [e for e in gold if e.start < end and start < e.end]
            note = "; ".join(f"{e.label}: {' '.join(words[e.start : e.end])}" for e in near)
            yield Outcome(words, start, end, match, label, score, note)
    for (start, end), label in unmatched.items():
        yield Outcome(words, start, end, label, None)


def _score(
    found: Sequence[Collection[Entity]], records: Sequence[EntitySentence]
) -> dict[str, Any]:
    predictions, references = [], []
    for entities, sentence in zip(found, records, strict=True):
        tags = entity_tags(sentence)
        predictions.append(iob2_tags(entities, len(tags)))
        gold = iob2_tags(entities_of(tags), len(tags))
        references.append([tag and in_iob2 for tag, in_iob2 in zip(tags, gold, strict=True)])
    result: dict[str, Any] = metrics.load("entity_f1").compute(
        predictions=predictions, references=references, scheme="IOB2"
    )
    return result
