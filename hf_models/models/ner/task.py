"""Reading, running and scoring an entity recogniser."""

from bisect import bisect_right
from collections.abc import Collection, Sequence
from itertools import accumulate
from pathlib import Path
from types import MappingProxyType
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers.utils import logging

from ...corpora import EntitySentence, read_entities
from ...corpora.entity_records import entity_tags, in_pieces
from ...corpora.text import WordSpans
from ...entities import OUTSIDE, Entity, entities_of, paragraph_starts
from ...errors import InputError
from ...tokenization.splitting import PUNCTUATION_RULES, WordSplitter
from ..base import VersionedConfig
from ..hub.checkpoints import open_config
from ..labelling.calibration import Outcome
from ..labelling.passage import Passage
from ..labelling.prediction import Batch, map_batches
from ..labelling.task import Annotations, LabellingTask
from .configuration import NerConfig
from .features import BlendingSet
from .modeling import NerForTokenClassification
from .scoring import Found, judge, score
from .tagset import OUTSIDE_ID, EntityTagset

_logger = logging.get_logger(__name__)


class NerTask(LabellingTask):
    config_class = NerConfig
    model_class = NerForTokenClassification
    adamw_defaults = MappingProxyType({"weight_decay": 0.3})
    score_name = "Entity F1"
    annotation_name = "entities"
    model: NerForTokenClassification

    @classmethod
    def from_pretrained(cls, name_or_path: str | Path, **options: Any) -> Any:
        """It opens a plain checkpoint for token classification too."""
        from .checkpoint import CheckpointNerTask  # A subclass.

        if isinstance(open_config(name_or_path, **options), VersionedConfig):
            return super().from_pretrained(name_or_path, **options)
        return CheckpointNerTask.from_pretrained(name_or_path, **options)

    @staticmethod
    def read(*paths: str | Path, word_spans: WordSpans | None = None) -> list[EntitySentence]:
        return read_entities(*paths, word_spans=word_spans or WordSplitter(PUNCTUATION_RULES).spans)

    @staticmethod
    def _learn_tags(sentences: Sequence[EntitySentence], config: NerConfig) -> dict[str, Any]:
        types = sorted(_types_in(sentences))
        if not types:
            raise InputError("The corpus has no entities; give one with tags such as B-PER.")
        written = {tag for sentence in sentences for tag in sentence["ner"]}
        if None in written and written.isdisjoint((OUTSIDE, OUTSIDE.lower())):
            raise InputError(
                "No word is tagged O, and _ or - means unknown; write O outside entities."
            )
        tags = EntityTagset(types).tags
        return {
            "entity_types": types,
            "id2label": dict(enumerate(tags)),
            "label2id": {tag: i for i, tag in enumerate(tags)},
        }

    def training_set(self, records: Sequence[EntitySentence]) -> BlendingSet:
        for label in _types_in(records).difference(self.model.tagset.types):
            _logger.warning_once(f"The model has no type {label!r}, so its words count as unknown.")
        pieces = [piece for sentence in records for piece in in_pieces(sentence)]
        return BlendingSet(pieces, self.encode, self.model.config.blend_rate)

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
            [{**_as_dict(passage, entity), "score": chance} for entity, chance in found.items()]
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
            entities = self.model.tagset.entities(decoding.tags, batch.lengths)
            entities = [entity for entity in entities if batch.kept[entity.start]]
            starts, ends = np.array([entity[:2] for entity in entities], np.int64).reshape(-1, 2).T
            scores = decoding.span_probabilities(starts, ends).tolist()
            return [
                (Entity(at, at + end - start, label), chance)
                for (start, end, label), at, chance in zip(
                    entities, batch.positions[starts].tolist(), scores, strict=True
                )
            ]

        found: Found = {}
        reach = 0
        for batch in map_batches(decode, self, sentences):
            for entity, chance in batch:
                # Two windows may disagree about an entity that lies across their border.
                if entity.start >= reach:
                    found[entity], reach = chance, entity.end
        return found

    def _constrain(self, emissions: Tensor, passage: Passage) -> Tensor:
        return _only_outside(emissions, np.array(list(passage.taken), np.int64))

    def _describe(self, passage: Passage, path: np.ndarray) -> Annotations:
        lengths = np.array([end - start for start, end in self.sentence_ranges(passage)], np.int64)
        return [_as_dict(passage, entity) for entity in self.model.tagset.entities(path, lengths)]

    def outcomes(self, records: Sequence[EntitySentence]) -> list[Outcome]:
        found = self.predict([sentence["words"] for sentence in records])
        return [outcome for pair in zip(records, found, strict=True) for outcome in judge(*pair)]

    def can_score(self, records: Sequence[EntitySentence]) -> bool:
        return not _types_in(records).isdisjoint(self.model.tagset.types)

    def evaluate(self, records: Sequence[EntitySentence]) -> dict[str, Any]:
        return score(self.predict([sentence["words"] for sentence in records]), records)

    def _score_paths(
        self, paths: Sequence[Any], records: Sequence[EntitySentence]
    ) -> dict[str, Any]:
        return score(list(map(self.model.tagset.entities, paths)), records)


def _types_in(sentences: Sequence[EntitySentence]) -> set[str]:
    return {entity.label for s in sentences for entity in entities_of(entity_tags(s))}


def _only_outside(emissions: Tensor, tokens: np.ndarray) -> Tensor:
    """Leave these tokens no tag but O, in place."""
    if len(tokens):
        emissions[torch.from_numpy(tokens), OUTSIDE_ID + 1 :] = -torch.inf
    return emissions


def _share_out(found: Found, sizes: list[int]) -> list[Found]:
    """From places among all the words to places in runs of these sizes."""
    firsts = list(accumulate(sizes, initial=0))
    shares: list[Found] = [{} for _ in sizes]
    for (start, end, label), chance in found.items():
        run = bisect_right(firsts, start) - 1
        shares[run][Entity(start - firsts[run], end - firsts[run], label)] = chance
    return shares


def _as_dict(passage: Passage, entity: Entity) -> dict[str, Any]:
    start, end = passage.spans[entity.start][0], passage.spans[entity.end - 1][1]
    return {
        "entity_group": entity.label,
        "word": passage.text[start:end],
        "start": start,
        "end": end,
    }
