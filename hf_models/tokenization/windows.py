"""Overlapping windows, through which a model with a limit reads a sequence of any length."""

from typing import NamedTuple

MARGIN = 64
"""The context that is read on each side of what a window keeps."""


class Window(NamedTuple):
    """It reads from `start` to `end`. What the windows keep is the whole sequence, once."""

    start: int
    end: int
    keep_from: int
    keep_to: int

    @property
    def read(self) -> slice:
        return slice(self.start, self.end)

    def kept(self, shift: int = 0) -> slice:
        """Among the window's own results, which come after `shift` others."""
        return slice(self.keep_from - self.start + shift, self.keep_to - self.start + shift)


def overlapping(length: int, size: int) -> list[Window]:
    """The fewest windows of up to `size`, of even lengths. An empty sequence has one."""
    if length <= size:
        return [Window(0, length, 0, length)]
    margin = min(MARGIN, size // 4)
    inner = length - 2 * margin
    count = -(-inner // (size - 2 * margin))
    cuts = [margin + inner * i // count for i in range(count + 1)]
    kept = [0, *cuts[1:-1], length]
    return [
        Window(cuts[i] - margin, cuts[i + 1] + margin, kept[i], kept[i + 1]) for i in range(count)
    ]


def paired(lengths: list[int], size: int) -> list[tuple[Window, ...]]:
    """Windows on one sequence or two, that fit in `size` together. A short one is in them all."""
    if len(lengths) == 1:
        return [(window,) for window in overlapping(lengths[0], size)]
    first = min(lengths[0], max(size - lengths[1], size // 2))
    sides = overlapping(lengths[0], first), overlapping(lengths[1], size - first)
    count = max(map(len, sides))
    return [tuple(side[i * len(side) // count] for side in sides) for i in range(count)]
