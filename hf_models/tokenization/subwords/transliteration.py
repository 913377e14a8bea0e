"""Cyrillic in Latin letters, one for one by ISO 9, between marks that let it be turned back."""

from tokenizers import Regex, decoders, normalizers

OPEN, CLOSE = "⟦", "⟧"

_SMALL = dict(
    zip("абвгдеёжзийклмнопрстуфхцчшщыэюяіїєѕў", "abvgdeëžzijklmnoprstufhcčšŝyèûâìïêẑŭ", strict=True)
)
# The hard and soft signs have no Latin capitals, so theirs stay as they are.
_LETTERS = {**_SMALL, **{c.upper(): to.upper() for c, to in _SMALL.items()}, "ъ": "ʺ", "ь": "ʹ"}
_CYRILLIC, _LATIN = "".join(_LETTERS), "".join(_LETTERS.values())
# By now a space can only be an escape.
_ESCAPES = {OPEN: " (", CLOSE: " )"}


def to_latin(space: str) -> list[normalizers.Normalizer]:
    """A mark goes before the `space` symbol, which leaves the pieces those of a Latin word."""
    between = rf"[^{_CYRILLIC}{_LATIN}]*?\K"
    return [
        *(normalizers.Replace(mark, escaped) for mark, escaped in _ESCAPES.items()),
        normalizers.Replace(Regex(rf"[{_CYRILLIC}]{between}(?={space}?[{_LATIN}])"), CLOSE),
        normalizers.Replace(Regex(rf"(?:\A|[{_LATIN}]){between}(?={space}?[{_CYRILLIC}])"), OPEN),
        *(normalizers.Replace(cyrillic, latin) for cyrillic, latin in _LETTERS.items()),
    ]


def from_latin() -> list[decoders.Decoder]:
    marked = rf"(?:{OPEN}|\G(?!\A))[^{OPEN}{CLOSE}{{0}}]*+\K{{0}}"
    return [
        *(decoders.Replace(Regex(marked.format(to)), letter) for letter, to in _LETTERS.items()),
        decoders.Replace(Regex(f"[{OPEN}{CLOSE}]"), ""),
        *(decoders.Replace(escaped, mark) for mark, escaped in _ESCAPES.items()),
    ]
