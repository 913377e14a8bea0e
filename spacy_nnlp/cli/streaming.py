"""Batching a stream without holding back what has already arrived."""

import queue
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

T = TypeVar("T")
_PAUSE, _END = object(), object()
_PATIENCE_SECONDS = 0.002
# It bounds the memory that results take, when each line is a long document.
_CHARACTERS_IN_BATCH = 200_000


def ready_batches(
    items: Iterable[T], size: int, length: Callable[[T], int], may_pause: bool
) -> Iterator[list[T]]:
    """Batches of up to `size` items, cut short when the source pauses.

    If the source fails, the items before the failure come first.
    """
    batch: list[T] = []
    characters = 0
    for item in _with_pauses(items, size) if may_pause else _until_failure(items):
        is_item = item is not _PAUSE and item is not _END and not isinstance(item, Exception)
        if is_item:
            batch.append(item)
            characters += length(item)
        if batch and (not is_item or len(batch) == size or characters >= _CHARACTERS_IN_BATCH):
            yield batch
            batch, characters = [], 0
        if isinstance(item, Exception):
            raise item


def _until_failure(items: Iterable[Any]) -> Iterator[Any]:
    """The items, and then _END or the error."""
    try:
        yield from items
        yield _END
    except Exception as error:
        yield error


def _with_pauses(items: Iterable[Any], size: int) -> Iterator[Any]:
    waiting: queue.Queue[Any] = queue.Queue(size)

    def read() -> None:
        for item in _until_failure(items):
            waiting.put(item)

    threading.Thread(target=read, daemon=True).start()
    item = _PAUSE
    while item is not _END and not isinstance(item, Exception):
        try:
            item = waiting.get(timeout=None if item is _PAUSE else _PATIENCE_SECONDS)
        except queue.Empty:
            item = _PAUSE
        yield item
