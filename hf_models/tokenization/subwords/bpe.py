"""Byte-pair encoding (Sennrich, Haddow and Birch 2016)."""

import json
from collections import Counter
from functools import cached_property

import numpy as np
from tokenizers import models, trainers

from ...errors import InputError
from ...kernels.merges import Merges, merge_with_dropout
from ...kernels.pair_table import pair_table
from ...ragged import Ragged
from .base import Subwords
from .counting import run_trainer
from .notation import SPACE, SPECIAL_TOKENS


class Bpe(Subwords):
    """`sample` takes `dropout`, the chance that a merge is passed over."""

    model_class = models.BPE
    strength = "dropout", 0.1

    @staticmethod
    def _learn(runs: Counter[str], letters: list[str], first: list[str], size: int) -> models.BPE:
        trainer = trainers.BpeTrainer(
            vocab_size=size - len(first),
            min_frequency=2,
            initial_alphabet=letters,
            show_progress=False,
        )
        learnt = run_trainer(models.BPE(), trainer, runs)
        pieces = first + sorted(learnt["vocab"], key=learnt["vocab"].get)
        return models.BPE(
            {piece: number for number, piece in enumerate(pieces)},
            list(map(tuple, learnt["merges"])),
            unk_token=SPECIAL_TOKENS["unk_token"],
            byte_fallback=True,
        )

    def _draw(self, symbols: Ragged, seed: int, dropout: float) -> tuple[np.ndarray, np.ndarray]:
        if not 0 <= dropout <= 1:
            raise InputError(f"dropout is {dropout}; give a number from 0 to 1.")
        return merge_with_dropout(
            symbols.values, symbols.bounds, self._merges, float(dropout), seed
        )

    @cached_property
    def _merges(self) -> Merges:
        model = json.loads(self._backend.to_str())["model"]
        ids = [[model["vocab"][piece] for piece in (a, b, a + b)] for a, b in model["merges"]]
        table = np.array(ids, np.int64).reshape(-1, 3)
        return Merges(pair_table(table[:, :2].copy()), table[:, 2].copy(), model["vocab"][SPACE])
