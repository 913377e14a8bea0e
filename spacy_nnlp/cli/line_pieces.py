"""What `nnlp apply` prints for a pipeline that only cuts text into pieces."""

from collections.abc import Iterator, Sequence
from typing import Any

from hf_models import InputError, Unigram
from hf_models.corpora.text import to_json

from .sources import Source


def line_cutter(subwords: Any, as_json: bool, n_best: int | None) -> Any:
    """A function from a batch of sources to their lines of output."""
    if n_best and not isinstance(subwords, Unigram):
        raise InputError("BPE cuts a text in one way; leave out --n-best, or train `unigram`.")

    def lines(batch: Sequence[Source]) -> Iterator[str]:
        texts = [source.text for source in batch]
        for text, ids in zip(texts, subwords.encode(texts), strict=True):
            ranking = subwords.n_best(text, n_best) if n_best else []
            if as_json:
                found = {"text": text, "pieces": subwords.pieces(ids), "ids": ids}
                if n_best:
                    found |= {"logprob": subwords.logprobs([text])[0], "alternatives": ranking}
                yield to_json(found) + "\n"
            elif n_best:
                yield from (f"{a['probability']:.4g}\t{' '.join(a['pieces'])}\n" for a in ranking)
                yield "\n"
            else:
                yield " ".join(subwords.pieces(ids)) + "\n"

    return lines
