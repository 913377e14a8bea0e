"""A model's word vectors as spaCy's own table, which works without our component too."""

import unicodedata
from typing import Any

import numpy as np
import torch
from spacy.vectors import Vectors
from spacy.vocab import Vocab
from thinc.api import to_numpy as to_numpy_array

from hf_models import InputError, Word2VecTask
from hf_models.layers.packed import to_numpy

_NAME = "nnlp.vectors"


class _Table(Vectors):
    def _get_cfg(self) -> dict[str, Any]:
        # spaCy loads the attribute that a table is keyed by, but saves it only in floret mode.
        return {**super()._get_cfg(), "attr": self.attr}

    def _get_ngrams(self, key: str) -> list[str]:
        return list(super()._get_ngrams(unicodedata.normalize("NFC", key)))

    def __reduce__(self) -> Any:
        return _unpickle_table, (self.to_bytes(),)


def _unpickle_table(data: bytes) -> _Table:
    table: _Table = _Table(name=_NAME).from_bytes(data)
    return table


def check_replaceable(vocab: Vocab) -> None:
    if vocab.vectors.size and vocab.vectors.name != _NAME:
        raise InputError(
            "The pipeline has other vectors, which its components may depend on; "
            "use a blank pipeline, or first call nlp.vocab.reset_vectors(width=0)."
        )


def install_table(vocab: Vocab, task: Word2VecTask) -> None:
    tokenizer, rows = task.tokenizer, _shared_rows(task)
    if ngrams := tokenizer.ngrams:
        sizes: Any = {"mode": "floret", "minn": ngrams.shortest, "maxn": ngrams.longest}
        vocab.vectors = _table(task, rows, **sizes)
        return
    keys = {}
    for word, row in tokenizer.get_vocab().items():
        if row != tokenizer.no_word:
            # spaCy names a row by its last key. The cased ones serve once it has lost `attr`.
            others = (word.capitalize(), word.upper()) if tokenizer.lowercase else ()
            cased = [form for form in others if form.lower() == word]
            for form in (*cased, unicodedata.normalize("NFD", word), word):
                keys[vocab.strings.add(form)] = row
    vocab.vectors = _table(task, rows)
    vocab.vectors.key2row = keys


def adopt_table(vocab: Vocab, task: Word2VecTask) -> None:
    """Keep a table that spaCy has loaded, with any words that were added to it."""
    loaded = vocab.vectors
    if not loaded.size or (loaded.name == _NAME and loaded.mode == "floret"):
        install_table(vocab, task)
    elif loaded.name == _NAME:
        rows = _shared_rows(task)
        saved = to_numpy_array(loaded.data)
        vocab.vectors = _table(task, rows if np.array_equal(rows, saved) else saved)
        vocab.vectors.key2row = loaded.key2row


def refresh_table(vocab: Vocab, task: Word2VecTask) -> None:
    """After training. It costs nothing while the table and the model share their rows."""
    weight = task.model.words.weight
    if vocab.vectors.shape != weight.shape:
        install_table(vocab, task)
    elif to_numpy_array(vocab.vectors.data).ctypes.data != weight.data_ptr():
        vocab.vectors.data = _shared_rows(task)


def _shared_rows(task: Word2VecTask) -> np.ndarray:
    """The model's rows. On the CPU it goes on to use this array, so training shows in the table.

    NumPy must own the memory, since torch frees its own when a tensor is sent to another process.
    """
    weight = task.model.words.weight
    rows = to_numpy(weight.float()).copy()
    if weight.is_cpu and weight.dtype == torch.float32:
        weight.data = torch.from_numpy(rows)
    return rows


def _table(task: Word2VecTask, rows: Any, **options: Any) -> Vectors:
    attr = "LOWER" if task.tokenizer.lowercase else "ORTH"
    return _Table(data=rows, name=_NAME, attr=attr, **options)
