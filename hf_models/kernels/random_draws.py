"""Random numbers from a state that the caller holds, so that a seed decides them all."""

from numpy import uint64

from .compilation import inline


@inline
def random_bits(state: uint64) -> tuple[uint64, uint64]:
    """SplitMix64: the next state, and 64 bits."""
    state += uint64(0x9E3779B97F4A7C15)
    bits = (state ^ (state >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> uint64(27))) * uint64(0x94D049BB133111EB)
    return state, bits ^ (bits >> uint64(31))


@inline
def uniform(state: uint64) -> tuple[uint64, float]:
    """The next state, and a number from 0 up to 1."""
    state, bits = random_bits(state)
    return state, float(bits >> uint64(11)) / 2.0**53
