"""Building and feeding ELMo."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Self

import numpy as np

from ...errors import InputError
from ...settings import check_settings
from ...tokenization.splitting import PUNCTUATION_RULES
from ...tokenization.word_char import UNKNOWN_ID, WordCharTokenizer
from ..encoders.masking import even_parts
from ..encoders.word_model import WordModelTask, plant_by_frequency
from ..labelling.network import learn_words, start_model
from ..spool import SpooledCorpus
from ..text_task import Corpus, TextTask, spooled
from .configuration import ElmoConfig
from .modeling import EDGE, ElmoModel

_LONGEST_SEQUENCE = 200


class Sentences(Sequence[dict[str, np.ndarray]]):
    """A corpus's texts, which stay on disk. A long one comes in several parts."""

    def __init__(self, corpus: SpooledCorpus, tokenizer: WordCharTokenizer) -> None:
        self._corpus, self._spellings = corpus, tokenizer.of_words(corpus.forms)
        stops = (np.flatnonzero(corpus.read(a, b) < 0) + a for a, b in corpus.stretches())
        ends = np.concatenate([[-1], *stops]).tolist()
        texts = pairwise(ends)
        parts = [part for a, b in texts for part in even_parts(a + 1, b, _LONGEST_SEQUENCE)]
        self._parts = np.array(parts, np.int64)

    def __len__(self) -> int:
        return len(self._parts)

    def __getitem__(self, index: Any) -> Any:
        spelt = self._spellings.take(self._corpus.read(*self._parts[index].tolist()))
        firsts = spelt.bounds[:-1]
        ids = spelt.values[firsts]
        return {"input_ids": ids, "char_ids": np.delete(spelt.values, firsts), "labels": ids}


class ElmoTask(WordModelTask):
    """Its records are texts, each a string or a list of words, or a `SpooledCorpus` of them."""

    config_class = ElmoConfig
    model_class = ElmoModel
    adamw_defaults = {"learning_rate": 0.005, "weight_decay": 0.02, "warmup": 0.02}  # noqa: RUF012
    read = staticmethod(TextTask.read)
    count_words = staticmethod(TextTask.count_words)

    @classmethod
    def build(
        cls, records: Corpus, splitting_rules: Any = PUNCTUATION_RULES, **settings: Any
    ) -> Self:
        (chosen,) = check_settings(settings, ElmoConfig)
        if chosen.get("encoder"):
            return cls.continued(chosen)
        if chosen.get("context", "bilstm") != "bilstm":
            raise InputError("ELMo's layers are LSTMs; leave out the setting context.")
        corpus, config = spooled(records, splitting_rules), ElmoConfig(**chosen)
        if not corpus.words:
            raise InputError("The corpus has no words; give a file of text.")
        forms = Counter(dict(zip(corpus.forms, corpus.counts.tolist(), strict=True)))
        tokenizer = learn_words(config, forms, splitting_rules)
        model = start_model(ElmoModel, config, tokenizer, forms)
        counts = model.words.word_counts.numpy().copy()
        counts[UNKNOWN_ID], counts[EDGE] = corpus.words - counts.sum(), corpus.texts
        plant_by_frequency(model.output, counts)
        return cls(model, tokenizer)

    def training_set(self, records: Corpus) -> Sentences:
        corpus = spooled(records, self.tokenizer.splitting_rules)
        return Sentences(corpus.check_not_empty(), self.tokenizer)
