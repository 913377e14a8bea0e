"""A text's subwords."""

from collections.abc import Iterator
from typing import Any

from hf_models.errors import InputError

from .request import Request


def print_pieces(request: Request, pipe: Any) -> Iterator[str]:
    subwords, n_best = pipe.subwords, request.n_best
    if n_best and not hasattr(subwords, "n_best"):
        raise InputError("BPE cuts a text in one way; leave out --n-best, or train `unigram`.")
    for batch in request.sources():
        for source, ids in zip(batch, subwords.encode(one.text for one in batch), strict=True):
            ranking = subwords.n_best(source.text, n_best) if n_best else []
            if request.as_json:
                found = {"pieces": subwords.pieces(ids), "ids": ids}
                if n_best:
                    found |= {
                        "logprob": subwords.logprobs([source.text])[0],
                        "alternatives": ranking,
                    }
                yield source.json_line(found)
            elif n_best:
                yield from (f"{a['probability']:.4g}\t{' '.join(a['pieces'])}\n" for a in ranking)
                yield "\n"
            else:
                yield " ".join(subwords.pieces(ids)) + "\n"
