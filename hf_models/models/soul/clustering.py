"""Growing the output tree: a short list at the top, and the other words in classes."""

import math
import warnings
from collections.abc import Callable

import numpy as np

from ...kernels.ngram import START
from .configuration import SoulConfig

_COMPONENTS = 32
# Every word pays for the whole top softmax.
_LONGEST_SHORTLIST = 1200
# Smaller subclasses are quicker, but each level of the tree costs some accuracy.
_WORDS_IN_SUBCLASS = 80
# k-means cannot part words that training has not told apart.
_LARGEST_SUBCLASS = 8 * _WORDS_IN_SUBCLASS

Divide = Callable[[np.ndarray, int], list[np.ndarray]]


def choose_sizes(config: SoulConfig) -> None:
    """Fill in the sizes that are 0, and the most inner nodes that any clustering will need."""
    words = config.vocab_size - 1
    suited = min(round(8 * math.sqrt(words)), _LONGEST_SHORTLIST)
    config.shortlist = (
        words if config.output == "softmax" else min(config.shortlist or suited, words)
    )
    others = words - config.shortlist
    config.classes = min(config.classes or round(1.5 * math.sqrt(others)), others)
    subclasses = config.classes + others // _WORDS_IN_SUBCLASS if config.output == "soul" else 0
    config.inner_nodes = config.classes + subclasses


def grow_tree(config: SoulConfig, counts: np.ndarray, vectors: np.ndarray | None) -> np.ndarray:
    """Each node's parent. With no vectors, words of like frequency share a class."""
    root = config.vocab_size + config.inner_nodes
    ranked = np.argsort(-counts, kind="stable")
    shortlist, others = np.split(ranked[ranked != START], [config.shortlist])
    parents, unused = np.full(root, -1), iter(range(config.vocab_size, root))
    parents[shortlist] = root
    if not len(others):
        return parents
    divide = _by_frequency(counts) if vectors is None else _by_vectors(vectors, counts, others)
    for members in divide(others, config.classes):
        parents[node := next(unused)] = root
        parents[members] = node
        if config.output == "soul" and len(members) > _WORDS_IN_SUBCLASS:
            groups = divide(members, parts := math.ceil(len(members) / _WORDS_IN_SUBCLASS))
            if max(map(len, groups)) > _LARGEST_SUBCLASS:
                groups = np.array_split(np.concatenate(groups), parts)
            for group in groups:
                parents[subclass := next(unused)] = node
                parents[group] = subclass
    return parents


def _by_frequency(counts: np.ndarray) -> Divide:
    def divide(words: np.ndarray, parts: int) -> list[np.ndarray]:
        mass = np.sqrt(counts[words] + 1).cumsum()
        cuts = mass.searchsorted(mass[-1] * np.arange(1, parts) / parts)
        return list(filter(len, np.split(words, cuts)))

    return divide


def _by_vectors(vectors: np.ndarray, counts: np.ndarray, others: np.ndarray) -> Divide:
    from sklearn.cluster import KMeans  # Only training needs these, and they are slow to import.
    from sklearn.decomposition import PCA
    from sklearn.preprocessing import normalize

    size = min(_COMPONENTS, *vectors[others].shape)
    points = np.zeros((len(vectors), size), np.float32)
    with np.errstate(invalid="ignore"):
        points[others] = normalize(PCA(size, random_state=0).fit_transform(vectors[others]))

    def divide(words: np.ndarray, parts: int) -> list[np.ndarray]:
        with warnings.catch_warnings(action="ignore"):  # Of points that coincide.
            means = KMeans(parts, init="random", n_init=1, max_iter=20, random_state=0)
            labels = means.fit_predict(points[words], sample_weight=np.sqrt(counts[words] + 1))
        sizes, ordered = np.bincount(labels), words[np.argsort(labels, kind="stable")]
        return list(filter(len, np.split(ordered, sizes.cumsum())))

    return divide
