"""Lists of hypotheses to rescore, in Moses's format or JSONL, and the same format back."""

import json
import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from .json_output import to_json
from .text import line_error, read_lines

_SEPARATOR = "|||"
_MOSES = "write ID ||| TEXT ||| FEATURES ||| SCORE."
_JSON = 'write {"hypotheses": [{"text": "...", "score": -1.5}]}, or an "id", "text" and "score".'


class Hypothesis(NamedTuple):
    text: str
    score: float
    source: list[str] | dict[str, Any]
    """The fields of its line, or its JSON object."""


class NBestList(NamedTuple):
    hypotheses: list[Hypothesis]
    holder: dict[str, Any] | None = None
    """The JSON object of a line that holds a whole list."""


def read_n_best(path: str | Path) -> Iterator[NBestList]:
    """Lines with one id make a list, and must be together. A score that is absent is 0."""
    seen: set[str] = set()
    for key, group in groupby(_parsed_lines(path), key=lambda line: line[1]):
        lines = list(group)
        if key is None:
            yield from (found for *_, found in lines)
            continue
        if key in seen:
            problem = f"the id {key:.40} comes again after another; sort the lines by id."
            raise line_error(path, lines[0][0], problem)
        seen.add(key)
        yield NBestList([found.hypotheses[0] for *_, found in lines])


def _parsed_lines(path: str | Path) -> Iterator[tuple[int, str | None, NBestList]]:
    for number, line in read_lines(path):
        if content := line.strip():
            is_json = content.startswith(("{", "["))
            try:
                yield number, *(_from_json if is_json else _from_moses)(content)
            except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
                problem = f"this is no hypothesis; {_JSON if is_json else _MOSES}"
                raise line_error(path, number, problem) from None


def _from_moses(line: str) -> tuple[str, NBestList]:
    fields = [field.strip() for field in line.split(_SEPARATOR)]
    key, text, _, score, *_ = fields + ["0"] * (len(fields) == 3)
    return key, NBestList([Hypothesis(text, _score(score), fields)])


def _from_json(line: str) -> tuple[str | None, NBestList]:
    record = json.loads(line)
    if "hypotheses" not in record:
        return json.dumps(record["id"]), NBestList([_hypothesis(record)])
    if not isinstance(record["hypotheses"], list):
        raise TypeError
    return None, NBestList(list(map(_hypothesis, record["hypotheses"])), record)


def _hypothesis(item: Any) -> Hypothesis:
    source = {"text": item} if isinstance(item, str) else item
    if not isinstance(source["text"], str):
        raise TypeError
    return Hypothesis(source["text"], _score(source.get("score", 0)), source)


def _score(value: Any) -> float:
    """We write the score of an impossible text as -inf or null."""
    if not (score := float(-math.inf if value is None else value)) < math.inf:
        raise ValueError
    return score


def format_n_best(original: NBestList, ranking: Sequence[dict[str, Any]]) -> str:
    """`ranking` has each hypothesis's `index`, its `logprob` and its new `score`, best first."""
    lines: list[Any] = []
    for one in ranking:
        source = original.hypotheses[one["index"]].source
        if isinstance(source, dict):
            earlier = {
                f"original_{key}": source[key] for key in ("score", "logprob") if key in source
            }
            lines.append({**source, **earlier, "score": one["score"], "logprob": one["logprob"]})
        else:
            features = f"{source[2]} NNLP{source[2].count('NNLP')}= {one['logprob']:.6f}".lstrip()
            fields = [*source[:2], features, f"{one['score']:.6f}", *source[4:]]
            lines.append(f" {_SEPARATOR} ".join(fields))
    if original.holder is not None:
        lines = [{**original.holder, "hypotheses": lines}]
    return "".join(f"{to_json(line) if isinstance(line, dict) else line}\n" for line in lines)
