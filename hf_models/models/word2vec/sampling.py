"""The distributions that training draws from, given the words' counts."""

import numpy as np

from ...kernels.windows import Sampler, alias_table, in_bits
from .configuration import Word2VecConfig

_NOISE_POWER = 0.75


def keep_chances(counts: np.ndarray, sample: float) -> np.ndarray:
    """Subsampling, by the formula in word2vec's code, which gensim also uses."""
    if not sample:
        return np.ones(len(counts))
    rarity = sample * counts.sum() / counts
    return np.minimum(np.sqrt(rarity) + rarity, 1)


def sampler_for(config: Word2VecConfig, counts: np.ndarray) -> Sampler:
    keep = in_bits(keep_chances(counts, config.sample))
    return Sampler(keep, alias_table(counts**_NOISE_POWER), config.window, config.noise_words)


def nce_offsets(config: Word2VecConfig, counts: np.ndarray) -> np.ndarray:
    """log p(word) - log(negatives * noise(word)).

    NCE takes exp(score) * p(word) for the word's probability, so it starts out normalised.
    """
    kept, noise = counts * keep_chances(counts, config.sample), counts**_NOISE_POWER
    return np.log(kept / kept.sum() * noise.sum() / (config.negatives * noise)).astype(np.float32)
