"""Reading, running and scoring a tagger."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ... import metrics
from ...corpora import TaggedSentence, read_conllu
from ...corpora.tagged import tags_of
from ...corpora.text import WordSpans
from ..labelling.calibration import Outcome
from ..labelling.passage import Passage
from ..labelling.prediction import Batch, map_batches
from ..labelling.task import Annotations, LabellingTask
from .configuration import TaggerConfig
from .features import TrainingSet
from .modeling import TaggerForTokenClassification
from .tagset import learn_tagset


class Tagging(NamedTuple):
    """For all the words, end to end: the id of each one's tag, and its marginal probability."""

    tags: list[int]
    scores: list[float]


class TaggingTask(LabellingTask):
    config_class = TaggerConfig
    model_class = TaggerForTokenClassification
    score_name = "All tags"
    annotation_name = "words"
    model: TaggerForTokenClassification

    @staticmethod
    def read(*paths: str | Path, word_spans: WordSpans | None = None) -> list[TaggedSentence]:
        return read_conllu(*paths)

    @staticmethod
    def _count_forms(sentences: Sequence[TaggedSentence]) -> Counter[str]:
        contractions = Counter(c["form"] for s in sentences for c in s.get("contractions") or ())
        return LabellingTask._count_forms(sentences) + contractions

    @staticmethod
    def _learn_tags(sentences: Sequence[TaggedSentence], config: TaggerConfig) -> dict[str, Any]:
        return learn_tagset(sentences, config.crf_states if config.output_layer == "crf" else 1)

    def training_set(self, records: Sequence[TaggedSentence]) -> TrainingSet:
        return TrainingSet(records, self.encode, self.tokenizer, self.model.config.contraction_rate)

    def predict(self, inputs: Sequence[Sequence[str]]) -> Tagging:
        """Tag lists of words. `model.tagset.values` gives the column values of a tag id."""
        tagging = Tagging([], [])
        for tags, scores in map_batches(self._decode, self, inputs):
            tagging.tags.extend(tags)
            tagging.scores.extend(scores)
        return tagging

    def _decode(self, batch: Batch) -> Tagging:
        temperature = self.model.config.confidence_temperature
        decoding = self.model.crf.decode(batch.emissions, batch.lengths, temperature)
        return Tagging(decoding.tags[batch.kept].tolist(), decoding.marginals[batch.kept].tolist())

    def annotate(self, passages: Sequence[Passage]) -> list[Annotations]:
        values: Any = self.model.tagset.values
        sentences = [words for passage in passages for words in self.sentences(passage)]
        predictions = zip(*self.predict(sentences), strict=True)
        return [
            [
                {"word": text[start:end], "start": start, "end": end, "score": score, **values[tag]}
                for (start, end), (tag, score) in zip(spans, predictions, strict=False)
            ]
            for text, spans, *_ in passages
        ]

    def _describe(self, passage: Passage, path: np.ndarray) -> Annotations:
        values: Any = self.model.tagset.values
        return [
            {"word": passage.text[start:end], "start": start, "end": end, **values[tag]}
            for (start, end), tag in zip(passage.spans, path.tolist(), strict=True)
        ]

    def outcomes(self, records: Sequence[TaggedSentence]) -> list[Outcome]:
        return list(self._outcomes(records))

    def _outcomes(self, records: Sequence[TaggedSentence]) -> Iterator[Outcome]:
        tagset = self.model.tagset
        predictions = zip(*self.predict([sentence["words"] for sentence in records]), strict=True)
        for sentence in records:
            golds = tags_of(sentence, tagset.columns)
            for i, (gold, (tag, score)) in enumerate(zip(golds, predictions, strict=False)):
                if any(gold):
                    # Where the corpus does not know a column, the model is taken at its word.
                    found = tagset.tags[tag]
                    known = [value or guess for value, guess in zip(gold, found, strict=True)]
                    yield Outcome(
                        sentence["words"], i, i + 1, " ".join(known), " ".join(found), score
                    )

    def evaluate(self, records: Sequence[TaggedSentence]) -> dict[str, float]:
        sentences = [sentence["words"] for sentence in records]
        tags = iter(self.predict(sentences).tags)
        return self._score_paths([list(islice(tags, len(s))) for s in sentences], records)

    def _score_paths(
        self, paths: Sequence[Any], records: Sequence[TaggedSentence]
    ) -> dict[str, float]:
        columns, values = self.model.tagset.columns, self.model.tagset.values
        return self.score(
            [{c: [values[t][c] for t in tags] for c in columns} for tags in paths], records
        )

    def can_score(self, records: Sequence[TaggedSentence]) -> bool:
        columns = self.model.tagset.columns
        return any(any(sentence.get(c) or ()) for sentence in records for c in columns)

    def score(
        self, predictions: Sequence[dict[str, Any]], records: Sequence[TaggedSentence]
    ) -> dict[str, float]:
        """Accuracy in the columns that the model predicts."""
        columns = self.model.tagset.columns
        result: dict[str, float] = metrics.load("tag_accuracy").compute(
            predictions=predictions,
            references=[{c: sentence.get(c) for c in columns} for sentence in records],
            unseen=[[not self.tokenizer.has_seen(word) for word in s["words"]] for s in records],
        )
        return result
