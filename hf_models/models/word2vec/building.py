"""A model and its tokenizer, from a corpus or from vectors that were trained elsewhere."""

import logging
from itertools import pairwise
from typing import Any

import numpy as np
import torch

from ...corpora.vector_files import WordVectors
from ...errors import InputError
from ...layers.tree import huffman_parents
from ...tokenization.alphabet import normal_form
from ...tokenization.splitting import SplittingRules
from ...tokenization.word_ngram import Ngrams, WordNgramTokenizer
from ..spool import SpooledCorpus
from .configuration import Word2VecConfig
from .modeling import Word2VecModel
from .sampling import nce_offsets

MOST_SOFTMAX_WORDS = 20_000
_BUCKETS_FOR_WORD, _FEWEST_BUCKETS = 8, 10_000
# Paragram is in lower case but for its unknown word.
_CAPITALS_IN_UNCASED = 0.01
# Zipf's law with Mandelbrot's shift gives the commonest of many words about 3% of the text.
_RANK_SHIFT, _ZIPF_SCALE = 2.7, 1e9

_logger = logging.getLogger(__name__)


def untrained(
    model_class: Any, config: Word2VecConfig, corpus: SpooledCorpus, rules: SplittingRules | None
) -> tuple[Any, WordNgramTokenizer]:
    """The words are in order of frequency."""
    ranked = corpus.count_forms(config.lowercase).most_common()
    words = [word for word, count in ranked if count >= config.min_count]
    _check_vocabulary(config, corpus, len(words))
    counts = np.array([count for _, count in ranked[: len(words)]])
    config.vocab_size, config.total_count = len(words), int(counts.sum())
    ngrams = None
    if config.max_ngram:
        suited = max(_BUCKETS_FOR_WORD * len(words), _FEWEST_BUCKETS)
        config.ngram_buckets = config.ngram_buckets or suited
        ngrams = Ngrams(config.min_ngram, config.max_ngram, config.ngram_buckets)
        rows, row_counts = ngrams.encode(words)
        config.vocab_ngrams = len(rows)
    model = model_class(config)
    _fill(model.words.counts, counts)
    if ngrams:
        _fill(model.words.rows, rows)
        _fill(model.words.row_starts, np.append(0, row_counts.cumsum()))
    if config.objective == "hierarchical":
        _fill(model.output.parents, huffman_parents(counts))
    elif config.objective == "nce":
        _fill(model.output.offsets, nce_offsets(config, counts))
    return model, WordNgramTokenizer.from_words(words, config.lowercase, ngrams, rules)


def _check_vocabulary(config: Word2VecConfig, corpus: SpooledCorpus, size: int) -> None:
    if size < 2:
        raise InputError(
            f"Of the corpus's {corpus.words:,} words, {'only one' if size else 'none'} occurs "
            f"min_count={config.min_count} times; give more text, or lower min_count."
        )
    if config.objective == "softmax" and size > MOST_SOFTMAX_WORDS:
        raise InputError(
            f"A full softmax takes up to {MOST_SOFTMAX_WORDS:,} words, and there are {size:,}; "
            "raise min_count, or choose another objective."
        )
    if 0 < config.max_ngram < config.min_ngram:
        raise InputError(f"max_ngram is under min_ngram={config.min_ngram}; raise it, or set 0.")


def imported(
    source: WordVectors, corpus: SpooledCorpus | None, rules: SplittingRules | None
) -> tuple[Word2VecModel, WordNgramTokenizer]:
    """It reads text in lower case if its words are in lower case."""
    words, vectors = source
    lowercase = sum(word != word.lower() for word in words) <= _CAPITALS_IN_UNCASED * len(words)
    tokenizer = WordNgramTokenizer.from_words(words, lowercase, None, rules)
    if repeats := len(words) + 1 - len(tokenizer.get_vocab()):
        _logger.warning(f"{repeats:,} words read as another word does, and will get its vector.")
    if corpus is None:
        counts = _counts_by_rank(words)
    else:
        seen = corpus.count_forms(lowercase)
        counts = np.array([seen[normal_form(word, lowercase)] for word in words])
        if not counts.any():
            raise InputError("No word of the corpus has a vector; give text in their language.")
    config: Any = Word2VecConfig()
    config.update({"dim": vectors.shape[1], "lowercase": lowercase, "has_output_layer": False})
    config.update({"vocab_size": len(words), "total_count": int(counts.sum())})
    with torch.device("meta"):  # A second table of this size may not fit in memory.
        model = Word2VecModel(config)
    state = {
        "words.weight": vectors,
        "words.counts": counts,
        "component": np.zeros_like(vectors[0]),
    }
    model.load_state_dict({name: torch.from_numpy(state[name]) for name in state}, assign=True)
    return model.eval(), tokenizer


def _counts_by_rank(words: list[str]) -> np.ndarray:
    """Files list the commonest words first. In a sorted one, the shortest are taken for those."""
    ranks = np.arange(len(words))
    sample = [word.lower() for word in words[:: len(words) // 100 + 1]]
    if sum(first <= second for first, second in pairwise(sample)) > max(0.9 * len(sample), 20):
        _logger.warning(
            "The words are in alphabetical order, so SIF guesses their frequencies from their "
            "lengths. Give a corpus to count them in."
        )
        lengths = np.array(list(map(len, words)))
        ranks = np.bincount(lengths).cumsum()[lengths] - np.bincount(lengths)[lengths] // 2
    counts: np.ndarray = np.ceil(_ZIPF_SCALE / (ranks + 1 + _RANK_SHIFT)).astype(np.int64)
    return counts


def _fill(buffer: torch.Tensor, values: np.ndarray) -> None:
    buffer.copy_(torch.from_numpy(values))
