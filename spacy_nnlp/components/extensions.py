"""Declaring extensions, and writing their values in bulk."""

from functools import lru_cache
from typing import Any


@lru_cache(maxsize=8192)
def extension_key(name: str, offset: int | None = None) -> Any:
    """Where `user_data` keeps a token's or a Doc's value. Using `._` is slower than a model.

    Docs share the keys, since making one for each token sets off the garbage collector.
    """
    return "._.", name, offset, None


def declare_extensions(*extensions: tuple[Any, str]) -> None:
    """Called at import, so that a component that is unpickled in a new process has them too."""
    for owner, name in extensions:
        if not owner.has_extension(name):
            owner.set_extension(name, default=None)
