import threading

import pytest

from spacy_nnlp.cli.streaming import ready_batches


@pytest.mark.parametrize("may_pause", [False, True])
def test_what_came_before_a_failure_is_not_lost(may_pause):
    def failing():
        yield from "abcde"
        raise OSError("gone")

    batches = []
    with pytest.raises(OSError, match="gone"):
        batches.extend(ready_batches(failing(), 2, len, may_pause))
    assert [item for batch in batches for item in batch] == list("abcde")
    assert max(map(len, batches)) <= 2


def test_long_items_make_small_batches():
    sizes = [10, 150_000, 60_000, 10**7, 10, 10]
    assert list(map(len, ready_batches(sizes, 1000, int, False))) == [3, 1, 2]


def test_a_pause_ends_a_batch():
    answered = threading.Event()

    def waiting():
        yield "a"
        answered.wait(60)
        yield "b"

    batches = ready_batches(waiting(), 10, len, True)
    assert next(batches) == ["a"]
    answered.set()
    assert list(batches) == [["b"]]
