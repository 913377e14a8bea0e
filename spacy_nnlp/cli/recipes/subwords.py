"""The recipe of BPE and the unigram model."""

from pathlib import Path
from typing import Any

from hf_models.errors import InputError
from hf_models.tokenization.subwords.scoring import score_subwords

from ...text_corpus import read_whole_texts
from ..scorable import NO_WORDS
from .base import Recipe, say


class SubwordRecipe(Recipe):
    """The vocabulary is whole once it is built."""

    settings_class, is_shared = object, False

    def build(self, files: list[Path], dev: Path | None) -> list[Any]:
        self.dev_records = list(read_whole_texts(self.nlp, [dev])) if dev else None
        if dev and not self.dev_records:
            raise InputError(NO_WORDS.format(dev))
        self.pipe.build(read_whole_texts(self.nlp, files))
        return []

    def describe(self, files: list[Path], dev_files: list[Path | None]) -> None:
        """A tokenizer has no card."""

    def train(self, checkpoints: Path) -> None:
        say(f"The vocabulary has {len(self.pipe.subwords.vocabulary):,} pieces.")
        if self.dev_records:
            score = score_subwords(self.pipe.subwords, self.dev_records)["score"]
            self.nlp.meta["performance"] = {"pieces_per_word": score}
            say(f"The dev text has {score:.2f} pieces a word.")
