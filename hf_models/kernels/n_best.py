"""The n best paths through a linear chain, as detours from better paths (after Eppstein 1998)."""

import numpy as np

from .compilation import inline, kernel


@inline
def _move(transitions: np.ndarray, before: int, state: int, opens: bool) -> float:
    """The last row and column are the edge, through which one sequence leads to the next."""
    if not opens or before == len(transitions) - 1:
        return np.float64(transitions[before, state])
    return np.float64(transitions[before, -1]) + np.float64(transitions[-1, state])


@kernel
def _best_completions(
    emissions: np.ndarray, opens: np.ndarray, states: np.ndarray, transitions: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For token t after a given state: the best score from t to the end, and t's tag in it."""
    tokens, edge = len(emissions), len(transitions) - 1
    future = np.full((tokens + 1, edge + 1), -np.inf)
    choice = np.zeros((tokens, edge + 1), np.int32)
    for before in range(edge):
        future[tokens, before] = transitions[before, edge]
    gains, best_tags = np.empty(edge), np.zeros(edge, np.int32)
    for t in range(tokens - 1, -1, -1):
        gains[:] = -np.inf
        for tag in range(len(states)):
            gain = emissions[t, tag] + future[t + 1, states[tag]]
            if gain > gains[states[tag]]:
                gains[states[tag]], best_tags[states[tag]] = gain, tag
        for before in range(edge + 1):
            for state in range(edge):
                score = _move(transitions, before, state, opens[t]) + gains[state]
                if score > future[t, before]:
                    future[t, before], choice[t, before] = score, best_tags[state]
    return future, choice


@kernel
def best_paths(
    emissions: np.ndarray,
    opens: np.ndarray,
    states: np.ndarray,
    transitions: np.ndarray,
    count: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Up to `count` paths, [paths, tokens], best first, and their scores.

    emissions: [tokens, tags]. opens: [tokens], True where a sequence starts. states: [tags].

    Every path but the best follows a better one up to some token, takes another tag there, and
    goes on in the best way. So each path that is found offers its detours to a short ranking.
    """
    tokens, edge = len(emissions), len(transitions) - 1
    future, choice = _best_completions(emissions, opens, states, transitions)
    paths = np.empty((count, tokens), np.int32)
    scores = np.full(count, -np.inf)
    scores[0] = future[0, edge] if tokens else 0
    detours = np.full((count, 3), -1)  # The path that it leaves, the token, and the tag.
    for rank in range(count):
        if scores[rank] == -np.inf:
            return paths[:rank], scores[:rank]
        parent, turn, turn_tag = detours[rank]
        before = edge
        for t in range(tokens):
            if t <= turn:
                paths[rank, t] = paths[parent, t] if t < turn else turn_tag
            else:
                paths[rank, t] = choice[t, before]
                so_far = scores[rank] - future[t, before]
                for tag in range(len(states)):
                    score = so_far + _move(transitions, before, states[tag], opens[t])
                    score += emissions[t, tag] + future[t + 1, states[tag]]
                    if score > scores[-1] and tag != paths[rank, t] and rank + 1 < count:
                        slot = _make_room(scores, detours, rank + 1, score)
                        scores[slot] = min(score, scores[rank])
                        detours[slot, 0], detours[slot, 1], detours[slot, 2] = rank, t, tag
            before = states[paths[rank, t]]
    return paths, scores


@inline
def _make_room(scores: np.ndarray, detours: np.ndarray, first: int, score: float) -> int:
    """Push the worse entries from `first` on down by one, losing the last."""
    slot = len(scores) - 1
    while slot > first and scores[slot - 1] < score:
        scores[slot] = scores[slot - 1]
        for field in range(detours.shape[1]):
            detours[slot, field] = detours[slot - 1, field]
        slot -= 1
    return slot
