"""Writing JSON, and rows of numbers."""

import json
from typing import Any

import orjson

_OPTIONS = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS


def to_json(value: Any, indented: bool = False) -> str:
    """JSON has no infinity, so the scores of an impossible text are written as null."""
    try:
        return orjson.dumps(value, option=_OPTIONS | indented * orjson.OPT_INDENT_2).decode()
    except orjson.JSONEncodeError:  # Users' fields may have whole numbers of over 64 bits.
        text = json.dumps(value, default=lambda array: array.tolist())
        return json.dumps(json.loads(text, parse_constant=lambda _: None))


def between_tabs(vector: Any) -> str:
    """In the fewest digits that give each value back exactly."""
    return to_json(vector)[1:-1].replace(",", "\t")
