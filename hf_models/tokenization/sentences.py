"""Finding sentences by their punctuation, and halving one that is too long."""

import re

Span = tuple[int, int]

_LINE = re.compile(r"\S(?:[^\n\r\v\f\x85\u2028\u2029]*\S)?")
_CLOSERS = "\"'”’“»«)\\]」』"
_END = re.compile(
    rf"(?<![.!?…।؟])[.!?…।؟]++[{_CLOSERS}]*+(?P<gap>\s+)|[。！？]++[」』”）]*+(?P<wide_gap>\s*)"
)
_LAST_WORD = re.compile(r"(?<![\w.])[\w.]+$")
_ABBREVIATIONS = re.compile(
    r"[^\W\d]|\d\d?|(?:[^\W\d]{1,2}\.)+[^\W\d]{1,2}"  # Initials, ordinals, and the likes of "e.g".
    r"|mrs?|ms|dr|prof|st|mt|jr|sr|sra|gen|sen|rev|vs|cf|fig|no|nr|hr|fr|ca|bzw|vgl|mme|mlle|ул",
    re.IGNORECASE,
)
_LONGEST_ABBREVIATION = 12
_PAUSE, _SPACE = re.compile(r"[,;:،]\s+|[，；：、]\s*"), re.compile(r"\s+")


def find_lines(text: str, start: int, end: int) -> list[Span]:
    """Without the white space around them."""
    return [line.span() for line in _LINE.finditer(text, start, end)]


def find_sentences(text: str) -> list[Span]:
    """In doubt, sentences stay together, which harms a translation less than a wrong cut."""
    spans = []
    for start, end in find_lines(text, 0, len(text)):
        for mark in _END.finditer(text, start, end):
            if mark.end() < end and _ends_sentence(text, mark):
                spans.append((start, mark.start(mark.lastgroup or 0)))
                start = mark.end()
        spans.append((start, end))
    return spans


def _ends_sentence(text: str, mark: re.Match[str]) -> bool:
    if mark.lastgroup == "wide_gap":
        return True
    if text[mark.end()].islower():
        return False
    word = _LAST_WORD.search(text, max(mark.start() - _LONGEST_ABBREVIATION, 0), mark.start())
    return not (mark[0].rstrip() == "." and word and _ABBREVIATIONS.fullmatch(word[0]))


def halve(text: str, start: int, end: int) -> list[Span]:
    """At the pause nearest the middle, if one is in the middle half; or else at such a space."""
    middle, margin = (start + end) // 2, (end - start) // 4
    for gaps in (
        _PAUSE.finditer(text, start + margin, end - margin),
        _SPACE.finditer(text, start, end),
    ):
        if places := [gap.end() for gap in gaps if gap.end() < end]:
            middle = min(places, key=lambda place: abs(place - middle))
            break
    return find_lines(text, start, middle) + find_lines(text, middle, end)
