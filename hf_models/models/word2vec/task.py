"""Building, feeding, asking and scoring word vectors."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import torch

from ...corpora.similarity import Analogies, Pairs
from ...corpora.text import WordSpans
from ...corpora.vector_files import WordVectors, read_vectors
from ...errors import InputError
from ...kernels.windows import END_OF_TEXT, Sampler
from ...layers.packed import to_numpy
from ...tokenization.splitting import PUNCTUATION_RULES, SplittingRules
from ...tokenization.word_ngram import WordNgramTokenizer
from ..base import Collate
from ..spool import SpooledCorpus, Text
from ..text_task import Corpus, TextTask, spooled
from . import building, scoring
from .configuration import Word2VecConfig
from .features import Steps, TrainingSet, collate_steps
from .modeling import Texts, Word2VecModel
from .sampling import sampler_for

Neighbours = list[tuple[str, float]]

_STRETCHES_FOR_SIF, _WORDS_IN_STRETCH = 1000, 500


class Word2VecTask(TextTask):
    config_class: ClassVar[type[Word2VecConfig]] = Word2VecConfig
    model_class: ClassVar[type[Word2VecModel]] = Word2VecModel
    tokenizer_class = WordNgramTokenizer
    adamw_defaults = {"learning_rate": 0.02, "weight_decay": 0.0}  # noqa: RUF012
    model: Word2VecModel
    tokenizer: WordNgramTokenizer

    @classmethod
    def _build(cls, corpus: SpooledCorpus, config: Any, rules: SplittingRules | None) -> Self:
        return cls(*building.untrained(cls.model_class, config, corpus, rules))

    @staticmethod
    def from_file(
        path: str | Path,
        corpus: Corpus | None = None,
        splitting_rules: SplittingRules | None = PUNCTUATION_RULES,
    ) -> "Word2VecTask":
        """Import vectors. SIF is fitted to `corpus`, or else to the order of the words."""
        source = read_vectors(path)
        text = None if corpus is None else spooled(corpus, splitting_rules)
        task = Word2VecTask(*building.imported(source, text, splitting_rules))
        if text:
            task.calibrate(text)
        return task

    @property
    def expected_tokens(self) -> int:
        """The last stands for no word."""
        return super().expected_tokens + 1

    def table(self) -> WordVectors:
        """The words of the vocabulary, and their vectors."""
        return WordVectors(self.tokenizer.words[:-1], to_numpy(self.model.words.matrix().float()))

    @cached_property
    def sampler(self) -> Sampler:
        return sampler_for(self.model.config, to_numpy(self.model.words.counts))

    def steps(self, records: Corpus) -> Steps:
        self.model.check_trainable()
        return Steps(self.spooled(records), self.tokenizer, self.sampler)

    def training_set(self, records: Corpus) -> TrainingSet:
        return TrainingSet(self.steps(records), self.model.config.window)

    def encode(self, text: Text | Mapping[str, Any]) -> dict[str, np.ndarray]:
        """One text's ids. It also serves as a function for `Dataset.map`."""
        return {"input_ids": self.tokenizer.word_ids(self.words_of(text))}

    @property
    def collate(self) -> Collate:
        sampler = self.sampler if self.model.paragraphs is None else None
        return partial(collate_steps, sampler, self.tokenizer.no_word)

    def calibrate(self, records: Corpus) -> None:
        """Fit SIF's component to a corpus: to all of a small one, or stretches of a large one."""
        steps = Steps(self.spooled(records), self.tokenizer)
        size = steps.corpus.size
        starts = range(0, size, max(size // _STRETCHES_FOR_SIF, _WORDS_IN_STRETCH))
        stretches = [steps.ids(start, start + _WORDS_IN_STRETCH) for start in starts]
        ids = np.concatenate([[END_OF_TEXT], *(np.append(one, END_OF_TEXT) for one in stretches)])
        if (ids >= 0).any():
            self.model.fit_component(
                ids[ids >= 0], np.diff((ids >= 0).cumsum()[ids == END_OF_TEXT])
            )

    def predict(self, inputs: Sequence[Sequence[str]], pooling: str | None = None) -> np.ndarray:
        """[texts, dim], for lists of words."""
        words = list(chain.from_iterable(inputs))
        lengths = np.fromiter(map(len, inputs), np.int64, len(inputs))
        pooled = self.model.pool_ids(self.tokenizer.word_ids(words), lengths, pooling)
        if pooled is not None:
            return pooled
        distinct = {word: i for i, word in enumerate(dict.fromkeys(words))}
        rows = np.fromiter(map(distinct.__getitem__, words), np.int64, len(words))
        with torch.inference_mode():
            ids, vectors = self._look_up(list(distinct))
            places = (torch.from_numpy(array).to(ids.device) for array in (rows, lengths))
            return to_numpy(self.model.pool(Texts(ids, vectors, *places), pooling).float())

    def embed(self, texts: Iterable[Text], pooling: str | None = None) -> np.ndarray:
        """[texts, dim], for strings or lists of words."""
        if isinstance(texts, str):
            raise TypeError("Give a list of texts, not one string.")
        return self.predict(list(map(self.words_of, texts)), pooling)

    @torch.no_grad()
    def word_vectors(self, words: Sequence[str]) -> np.ndarray:
        """[words, dim], with zeros for a word that has no vector."""
        return to_numpy(self._look_up(words)[1].float())

    def _look_up(self, words: Sequence[str]) -> tuple[torch.Tensor, torch.Tensor]:
        table = self.model.words
        ids, *ngrams = (
            torch.from_numpy(array).to(table.weight.device)
            for array in self.tokenizer.encode_words(words).values()
        )
        return ids, table(ids, *ngrams)

    def neighbours(self, word: str, count: int = 10) -> Neighbours:
        """The nearest other words, each with its cosine."""
        return self._nearest([word], [1.0], count)

    def analogy(self, a: str, b: str, c: str, count: int = 10) -> Neighbours:
        """The likeliest words for "a is to b as c is to what?", each with its cosine."""
        return self._nearest([a, b, c], [-1.0, 1.0, 1.0], count)

    @torch.no_grad()
    def _nearest(self, words: list[str], signs: list[float], count: int) -> Neighbours:
        if count < 1:
            raise InputError(f"The count is {count}; ask for at least 1 word.")
        ids, vectors = self._look_up(words)
        for word, vector in zip(words, vectors, strict=True):
            if not vector.any():
                raise InputError(f"{word!r} has no vector; try another word, or train n-grams.")
        normalize, units = torch.nn.functional.normalize, self.model.words.unit_vectors()
        cosines = units @ normalize(vectors.new_tensor(signs) @ normalize(vectors), dim=0)
        values, rows = cosines.topk(min(count + len(words), len(units)))
        asked, found = ids.tolist(), zip(rows.tolist(), values.tolist(), strict=True)
        others = [(self.tokenizer.words[row], value) for row, value in found if row not in asked]
        return others[:count]

    def can_score(self, records: Pairs | Analogies) -> bool:
        if isinstance(records, Analogies):
            return len(scoring.answerable(records, self.tokenizer)) > 0
        texts = [*records.firsts, *records.seconds]
        if self.tokenizer.splitting_rules is None or scoring.are_sentences(
            [len(self.tokenizer.tokenize(text)) for text in texts]
        ):
            return True
        return bool(self.word_vectors(texts).any(axis=1).reshape(2, -1).all(axis=0).any())

    def evaluate(
        self,
        records: Pairs | Analogies,
        pooling: str | None = None,
        word_spans: WordSpans | None = None,
    ) -> dict[str, float]:
        """Scores on what `read_benchmark` gives. `word_spans` replaces the saved rules."""
        if isinstance(records, Analogies):
            return scoring.score_analogies(records, self.model.words, self.tokenizer)
        spans = word_spans or self.tokenizer.word_spans
        texts = [*records.firsts, *records.seconds]
        words = [[text[i:j] for i, j in spans(text)] for text in texts]
        of_sentences = scoring.are_sentences(list(map(len, words)))
        vectors = self.predict(words, pooling) if of_sentences else self.word_vectors(texts)
        firsts, seconds = np.split(vectors, 2)
        return scoring.score_pairs(firsts, seconds, records.scores, of_sentences)
