"""Convolution and max-pooling over characters, as sums of table rows.

A filter's response to a character at an offset does not depend on the rest of the word, so it
is looked up: `table[character, offset]` holds it for all filters. Memory does not grow with a
word's length.
"""

import numpy as np

from .activations import maximum
from .compilation import kernel


@kernel
def convolve_and_pool(
    table: np.ndarray, chars: np.ndarray, counts: np.ndarray, out: np.ndarray, peaks: np.ndarray
) -> None:
    """Set `out`, [words, filters], to each filter's highest response in each word.

    table: [characters, width, filters]. chars: all words' characters, end to end.
    counts: [words]. A window is centred on each character, and is zero outside the word.
    peaks: like `out`, to record the centre of the best window; or with no rows.
    """
    width, filters = table.shape[1:]
    response = np.empty(filters, np.float32)
    end = 0
    for word in range(len(counts)):
        start, end = end, end + counts[word]
        best = out[word]
        best[:] = -np.inf
        for centre in range(start, end):
            left = centre - width // 2
            response[:] = 0
            for position in range(max(left, start), min(left + width, end)):
                row = table[chars[position], position - left]
                for f in range(filters):
                    response[f] += row[f]
            if len(peaks):
                peak = peaks[word]
                for f in range(filters):
                    peak[f] = centre - start if response[f] > best[f] else peak[f]
            for f in range(filters):
                best[f] = maximum(best[f], response[f])


@kernel
def convolve_and_pool_backward(
    d_out: np.ndarray, chars: np.ndarray, counts: np.ndarray, peaks: np.ndarray, d_table: np.ndarray
) -> None:
    """Add each filter's gradient to the table rows under its best window."""
    width, filters = d_table.shape[1:]
    share = np.empty(filters, np.float32)
    end = 0
    for word in range(len(counts)):
        start, end = end, end + counts[word]
        peak, gradient = peaks[word], d_out[word]
        for centre in range(start, end):
            left = centre - width // 2
            for f in range(filters):
                share[f] = gradient[f] if peak[f] == np.int32(centre - start) else np.float32(0)
            for position in range(max(left, start), min(left + width, end)):
                row = d_table[chars[position], position - left]
                for f in range(filters):
                    row[f] += share[f]
