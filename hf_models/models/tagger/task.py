"""Building, feeding, running and scoring a tagger."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any, Self

import numpy as np
import torch

from ... import metrics
from ...corpora import TaggedSentence, read_conllu
from ...settings import check_settings
from ...tokenization import WordCharTokenizer
from ...tokenization.alphabet import fold
from ...tokenization.splitting import PUNCTUATION_RULES, SplittingRules
from ..base import Task
from .configuration import TaggerConfig
from .features import Features, TaggerCollator, TrainingSet
from .modeling import TaggerForTokenClassification
from .prediction import Tagging, predict
from .tagset import learn_tagset


class TaggingTask(Task):
    config_class = TaggerConfig
    model_class = TaggerForTokenClassification
    tokenizer_class = WordCharTokenizer
    model: TaggerForTokenClassification
    tokenizer: WordCharTokenizer

    read = staticmethod(read_conllu)

    @staticmethod
    def count_words(records: Sequence[TaggedSentence]) -> int:
        return sum(len(sentence["words"]) for sentence in records)

    @classmethod
    def build(
        cls,
        records: Iterable[TaggedSentence],
        splitting_rules: SplittingRules | None = PUNCTUATION_RULES,
        **settings: Any,
    ) -> Self:
        (chosen,) = check_settings(settings, TaggerConfig)
        sentences, config = list(records), TaggerConfig(**chosen)
        words = [word for sentence in sentences for word in sentence["words"]]
        words += [c["form"] for sentence in sentences for c in sentence.get("contractions") or ()]
        tokenizer = WordCharTokenizer.from_words(
            words, config.min_word_count, config.max_words, splitting_rules
        )
        config.update(learn_tagset(sentences, config.crf_states))
        config.update({"vocab_size": len(tokenizer), "alphabet_size": tokenizer.alphabet.size})
        model = TaggerForTokenClassification(config)
        counts = Counter(map(fold, words))
        model.words.word_counts.copy_(torch.tensor([counts[word] for word in tokenizer.words]))
        return cls(model, tokenizer)

    def encode(self, sentence: TaggedSentence) -> Features:
        """One sentence's inputs and labels. It also serves as a function for `Dataset.map`."""
        word_ids, char_ids, _ = self.tokenizer.encode_words(sentence["words"])
        labels = np.array(self.model.tagset.labels(sentence), np.int32)
        return {"input_ids": word_ids, "char_ids": char_ids.astype(np.int32), "labels": labels}

    def training_set(self, records: Sequence[TaggedSentence]) -> TrainingSet:
        return TrainingSet(records, self.encode, self.tokenizer, self.model.config.contraction_rate)

    @property
    def collator(self) -> TaggerCollator:
        return TaggerCollator(self.tokenizer)

    def predict(self, inputs: Sequence[Sequence[str]]) -> Tagging:
        """Tag lists of words. `model.tagset.values` gives the column values of a tag id."""
        return predict(self.model, self.tokenizer, inputs)

    def evaluate(self, records: Sequence[TaggedSentence]) -> dict[str, float]:
        sentences = [sentence["words"] for sentence in records]
        tags = iter(self.predict(sentences).tags)
        return self.score([self._columns(list(islice(tags, len(s)))) for s in sentences], records)

    def metrics_for(self, records: Sequence[TaggedSentence]) -> Callable[[Any], dict[str, float]]:
        """The Trainer's `compute_metrics` for an evaluation set that was encoded from `records`.

        Label ids would not do as references, since a tag that training never saw has no id.
        """
        return lambda output: self.score(
            [self._columns(row[row >= 0]) for row in output.predictions], records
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

    def _columns(self, tags: Sequence[int]) -> dict[str, list[str]]:
        tagset = self.model.tagset
        return {column: [tagset.values[tag][column] for tag in tags] for column in tagset.columns}
