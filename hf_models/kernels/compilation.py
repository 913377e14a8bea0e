"""The one way in which kernels are compiled."""

from collections.abc import Callable
from typing import Any

import numba

# Reordering sums lets loops vectorise. Infinities and NaNs keep their meaning.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
}


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use, and keep the machine code on disk if there is a place for it."""
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # No cache folder is writable.
        return numba.njit(**_OPTIONS)(function)


def inline(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a scalar function into its callers, so that their loops still vectorise."""
    return numba.njit(forceinline=True, **{**_OPTIONS, "fastmath": {"contract"}})(function)


def step(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that makes no arrays into its callers.

    It does not count references to its arrays, which takes longer than a short step's arithmetic.
    """
    return numba.njit(forceinline=True, _nrt=False, no_cpython_wrapper=True, **_OPTIONS)(function)
