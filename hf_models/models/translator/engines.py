"""The two engines: CTranslate2 where it can run the model, and transformers' `generate`."""

import os
import tempfile
from typing import Any

import torch

from ..threads import usable_threads
from .configuration import TranslatorConfig
from .search import Engine, Hypothesis, Search, output_limit

# Other architectures force tokens or choose languages through settings that only `generate` reads.
_CONVERTIBLE = TranslatorConfig.model_type, "t5", "marian"

_inherited: list[Any] = []
"""Translators of a parent process. Their threads are not here, so freeing one would hang."""


class GenerateEngine(Engine):
    def __init__(self, model: Any) -> None:
        self._model = model

    def _run(self, batches: list[list[list[int]]], how: Search) -> list[list[Hypothesis]]:
        was_training = self._model.training
        try:
            self._model.eval()
            found = [one for batch in batches for one in self._generate(batch, how)]
        finally:
            self._model.train(was_training)
        return [found[start : start + how.kept] for start in range(0, len(found), how.kept)]

    def _generate(self, batch: list[list[int]], how: Search) -> list[Hypothesis]:
        model, (beams, count, penalty) = self._model, how
        ids = torch.tensor(batch, device=model.device)
        limit = min(output_limit(len(batch[0])), most_positions(model.config) - 1)
        output = model.generate(
            ids,
            attention_mask=torch.ones_like(ids),
            num_beams=beams,
            num_return_sequences=count,
            do_sample=False,
            max_length=limit + 1,
            min_length=2,
            forced_eos_token_id=None,
            return_dict_in_generate=True,
            output_scores=True,
            length_penalty=penalty if beams > 1 else 1.0,
            early_stopping=beams > 1,
        )
        rows, end = output.sequences[:, 1:].tolist(), model.config.eos_token_id
        rows = [row[: row.index(end) + 1] if end in row else row for row in rows]
        if beams > 1:
            return list(map(Hypothesis, rows, output.sequences_scores.tolist()))
        steps = model.compute_transition_scores(output.sequences, output.scores, None, True)
        return [
            Hypothesis(row, own[: len(row)].sum().item() / len(row) ** penalty)
            for row, own in zip(rows, steps, strict=True)
        ]


class CTranslate2Engine(Engine):
    def __init__(self, model: Any, tokenizer: Any, int8: bool) -> None:
        import ctranslate2  # Only translation needs it.

        from .conversion import write_ctranslate2

        self._ids: dict[str, int] = tokenizer.get_vocab()
        self._pieces = {number: piece for piece, number in self._ids.items()}
        self._unknown, self._process = tokenizer.unk_token_id, os.getpid()
        self._positions = most_positions(model.config)
        threads = torch.get_num_threads()
        with tempfile.TemporaryDirectory() as folder:
            write_ctranslate2(model, tokenizer, folder, int8)
            # A batch for each core is faster than all the cores on each batch.
            self._translator = ctranslate2.Translator(
                folder, inter_threads=usable_threads(), intra_threads=1, max_queued_batches=-1
            )
        torch.set_num_threads(threads)  # CTranslate2 has set the OpenMP that it shares with torch.

    def __del__(self) -> None:
        if self._process != os.getpid():
            _inherited.append(self._translator)

    def _run(self, batches: list[list[list[int]]], how: Search) -> list[list[Hypothesis]]:
        pending = []
        for batch in batches:
            pending += self._translator.translate_batch(
                [[self._pieces[number] for number in ids] for ids in batch],
                beam_size=how.beams,
                num_hypotheses=how.kept,
                length_penalty=how.length_penalty,
                max_input_length=0,
                max_decoding_length=min(output_limit(len(batch[0])), self._positions - 1),
                return_scores=True,
                return_end_token=True,
                asynchronous=True,
            )
        return [
            [
                Hypothesis([self._ids.get(piece, self._unknown) for piece in pieces], score)
                for pieces, score in zip(result.hypotheses, result.scores, strict=True)
            ]
            for result in (one.result() for one in pending)
        ]


def is_convertible(model: Any) -> bool:
    return model.config.model_type in _CONVERTIBLE


def most_positions(config: Any) -> int:
    return int(getattr(config, "max_position_embeddings", None) or 2**31)
