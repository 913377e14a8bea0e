"""Forward-backward and Viterbi for a linear chain, over sequences that lie end to end."""

import numpy as np

from .activations import maximum
from .compilation import inline, kernel
from .matmul import PackedMatrix, multiply
from .sequences import GROUP, Sequences, count_running
from .tile import PANEL

# Too small to change a float32 sum under bounded transitions; kept, it would go denormal.
_NEGLIGIBLE = np.float32(1e-30)


@inline
def _normalize(values: np.ndarray, total: np.float32) -> None:
    inverse = np.float32(1) / total
    for j in range(len(values)):
        value = values[j] * inverse
        values[j] = value if value > _NEGLIGIBLE else np.float32(0)


@kernel
def _weigh(left: np.ndarray, right: np.ndarray, out: np.ndarray) -> np.float32:
    """Set `out` to left * right, scaled to sum to 1, and return the sum before scaling."""
    for j in range(len(out)):
        out[j] = left[j] * right[j]
    # A loop that also wrote would add in another order whenever its arrays happened to lie close.
    total = np.float32(0)
    for j in range(len(out)):
        total += out[j]
    _normalize(out, total)
    return total


@kernel
def forward_backward(
    potentials: np.ndarray,
    sequences: Sequences,
    onward: PackedMatrix,
    backward: PackedMatrix,
    opening: np.ndarray,
    closing: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Sum over all paths in probability space, rescaling at each step.

    potentials: [tokens, states], exp(emission), with a largest value of about 1 in each row.
    onward, backward: exp(transitions) and its transpose. opening, closing: [states], likewise.

    Returns `log_scales` [tokens], whose sum over a sequence is its log partition function;
    `marginals` [tokens, states]; and `leaving` and `arriving` [tokens, states], such that the
    probability of states (i, j) at tokens (t, t + 1) is leaving[t, i] * onward[i, j] *
    arriving[t, j]. `arriving` is zero at a sequence's last token.
    """
    tokens, states = potentials.shape
    log_scales = np.empty(tokens, np.float32)
    marginals = np.empty((tokens, states), np.float32)
    leaving = np.empty((tokens, states), np.float32)
    arriving = np.zeros((tokens, states), np.float32)
    current = np.empty((GROUP, states), np.float32)
    spread = np.empty((GROUP, len(onward.panels) * PANEL), np.float32)
    for first in range(0, len(sequences.starts), GROUP):
        starts = sequences.starts[first : first + GROUP]
        lengths = sequences.lengths[first : first + GROUP]
        for step in range(lengths[0]):
            for s in range(count_running(lengths, step)):
                token = starts[s] + step
                total = _weigh(spread[s] if step else opening, potentials[token], current[s])
                log_scales[token] = np.log(total)
                for j in range(states):
                    leaving[token, j] = current[s, j]
            multiply(current[: count_running(lengths, step + 1)], onward, spread)
        for step in range(lengths[0] - 1, -1, -1):
            running = count_running(lengths, step)
            for s in range(running):
                token = starts[s] + step
                is_last = step == lengths[s] - 1
                future = closing if is_last else spread[s]
                total = _weigh(future, leaving[token], marginals[token])
                if is_last:
                    log_scales[token] += np.log(total)
                else:
                    for j in range(states):
                        arriving[token, j] = current[s, j] / total
                _weigh(future, potentials[token], current[s])
            multiply(current[: running if step else 0], backward, spread)
    return log_scales, marginals, leaving, arriving


@kernel
def viterbi(
    emissions: np.ndarray,
    sequences: Sequences,
    transitions: np.ndarray,
    advantage: np.ndarray,
    opening: np.ndarray,
    closing: np.ndarray,
) -> np.ndarray:
    """The states, [tokens], on each sequence's best path.

    advantage[b, i] is the most that leaving state i can gain on leaving state b. A state that
    trails the leader by more than that is on no best path, so skipping it loses nothing.
    """
    tokens, states = emissions.shape
    path = np.empty(tokens, np.int64)
    if not tokens:
        return path
    scores = np.empty((sequences.lengths[0], states), np.float32)
    for s in range(len(sequences.starts)):
        start, length = sequences.starts[s], sequences.lengths[s]
        for j in range(states):
            scores[0, j] = opening[j] + emissions[start, j]
        for step in range(1, length):
            before, now = scores[step - 1], scores[step]
            leader = _argmax(before)
            lead = before[leader]
            now[:] = -np.inf
            for i in range(states):
                # Relative to the leader, scores stay small and keep their precision.
                behind = before[i] - lead
                if behind + advantage[leader, i] >= 0:
                    for j in range(states):
                        now[j] = maximum(now[j], behind + transitions[i, j])
            for j in range(states):
                now[j] += emissions[start + step, j]
        for step in range(length - 1, -1, -1):
            now = scores[step]
            onward = closing if step == length - 1 else transitions[:, path[start + step + 1]]
            for i in range(states):
                now[i] += onward[i]
            path[start + step] = _argmax(now)
    return path


@inline
def _argmax(values: np.ndarray) -> int:
    best, highest = 0, values[0]
    for j in range(1, len(values)):
        if values[j] > highest:
            best, highest = j, values[j]
    return best
