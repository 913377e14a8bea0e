"""Batching a stream without holding back what has already arrived."""

import queue
import threading
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

T = TypeVar("T")

_END = object()
_PATIENCE_SECONDS = 0.02


def ready_batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """Batches of up to `size` items, cut short when the source pauses.

    If the source fails, the items before the failure come first.
    """
    waiting: queue.Queue[Any] = queue.Queue(size)

    def read() -> None:
        try:
            for item in items:
                waiting.put(item)
            waiting.put(_END)
        except Exception as error:
            waiting.put(error)

    threading.Thread(target=read, daemon=True).start()
    batch: list[T] = []
    while True:
        try:
            item = waiting.get(timeout=_PATIENCE_SECONDS if batch else None)
        except queue.Empty:
            yield batch
            batch = []
            continue
        if item is _END or isinstance(item, Exception):
            break
        batch.append(item)
        if len(batch) == size:
            yield batch
            batch = []
    if batch:
        yield batch
    if isinstance(item, Exception):
        raise item
