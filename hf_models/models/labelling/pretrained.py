"""Word vectors as the start of a tagger's word table."""

from pathlib import Path

import numpy as np
import torch

from ...corpora.vector_files import WordVectors, read_vectors
from ...errors import InputError
from ...folders import component_folder
from ...tokenization.alphabet import fold
from ...tokenization.word_char import WordCharTokenizer
from ..word2vec import Word2VecTask
from .configuration import WordTableConfig

# The spread of the values, beside the spelling vector's 1.
_SPREAD = 0.7


def take_vectors(config: WordTableConfig, tokenizer: WordCharTokenizer) -> torch.Tensor | None:
    """Add the words of `config.vectors` to the tokenizer, and return a row for each of its words.

    Of words that differ only in case, the first, which is the commonest, stands for all.
    """
    if not config.vectors:
        if config.freeze_vectors:
            raise InputError("freeze_vectors needs vectors to freeze; set vectors=PATH too.")
        return None
    words, vectors = _open_vectors(config.vectors)
    rows: dict[str, int] = {}
    for row, word in enumerate(words):
        rows.setdefault(fold(word), row)
    tokenizer.add_words(rows)
    config.word_dim, config.pretrained_words = vectors.shape[1], len(tokenizer.words)
    picked = np.array([rows.get(word, -1) for word in tokenizer.words])
    table = torch.from_numpy(vectors[picked] * (picked >= 0)[:, None])
    spread = table.norm() / (len(rows) * config.word_dim) ** 0.5
    return table.mul_(_SPREAD / spread.clamp(min=1e-12))


def _open_vectors(path: str) -> WordVectors:
    """From a file of vectors, a pipeline that has `nnlp_vectors`, or that component's folder."""
    source = Path(component_folder(path, "nnlp_vectors")).expanduser()
    if not source.is_dir():
        return read_vectors(source)
    if (source / "config.json").is_file():
        return Word2VecTask.from_pretrained(source).table()
    raise InputError(f"{path} holds no word vectors; name what `nnlp train word2vec` made.")
