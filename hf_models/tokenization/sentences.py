"""Finding sentences by their punctuation, and halving one that is too long."""

import re

Span = tuple[int, int]

_LINE = re.compile(r"\S(?:[^\n\r\v\f\x85\u2028\u2029]*\S)?")
_CLOSERS = "\"'”’“»«)\\]」』"
_END = re.compile(
    rf"(?<![.!?…।؟])[.!?…।؟]++[{_CLOSERS}]*+(?P<gap>\s+)|[。！？]++[」』”）]*+(?P<wide_gap>\s*)"
)
# Each of these matches up to a full stop that ends no sentence.
_ABBREVIATION = re.compile(
    r"(?<![\w.'’])(?:[^\W\d]|(?:[^\W\d]{1,2}\.)+[^\W\d]{1,2}"  # Initials, and the likes of "e.g".
    r"|mrs?|ms|dr|prof|st|mt|jr|sr|sra|gen|sen|rev|vs|cf|hr|fr|ca|bzw|vgl|mme|mlle|ул"
    r"|(?:am|im|vom|zu[mr]|ab|bis|seit|de[mnrs]?|die|das|\w?ein\w*|ihre\w?) \d\d?)$",  # Ordinals.
    re.IGNORECASE,
)
_BEFORE_NUMBER = re.compile(r"\b(?:no|nr|fig|vol|pp|art|abs)$", re.IGNORECASE)
_LONGEST_ABBREVIATION = 12
_PAUSE, _SPACE = re.compile(r"[,;:،]\s+|[，；：、]\s*"), re.compile(r"\s+")


def find_lines(text: str, start: int, end: int) -> list[Span]:
    """Without the white space around them."""
    return [line.span() for line in _LINE.finditer(text, start, end)]


def find_sentences(text: str, start: int = 0, end: int | None = None) -> list[Span]:
    spans = []
    for first, last in find_lines(text, start, len(text) if end is None else end):
        for mark in _END.finditer(text, first, last):
            if mark.end() < last and _ends_sentence(text, first, mark):
                spans.append((first, mark.start(mark.lastgroup or 0)))
                first = mark.end()
        spans.append((first, last))
    return spans


def _ends_sentence(text: str, start: int, mark: re.Match[str]) -> bool:
    if mark.lastgroup == "wide_gap":
        return True
    following, signs = text[mark.end()], mark[0].rstrip()
    # A small letter goes on with the sentence, unless the writer starts sentences with one.
    if following.islower() and not (text[start].islower() and len(signs) == 1):
        return False
    if signs != ".":
        return True
    before = max(mark.start() - _LONGEST_ABBREVIATION, start), mark.start()
    return not (
        _ABBREVIATION.search(text, *before)
        or (following.isdigit() and _BEFORE_NUMBER.search(text, *before))
        or (before[0] == start and text[start : mark.start()].isdigit())  # An item of a list.
    )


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
