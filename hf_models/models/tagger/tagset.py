"""The tags of a corpus: whole combinations of column values, so that columns always agree."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, cast

import numpy as np

from ...corpora.tagged import COLUMNS, NO_FEATURES, Column, TaggedSentence, tags_of
from ...errors import InputError
from .configuration import TaggerConfig

Tag = tuple[str, ...]
"""A value for each column. In a partial tag, some are ""."""

_SEPARATOR = "\t"
_BETWEEN_FEATURES = re.compile(r"[|;]")


class Tagset:
    allowed = None  # Any tag may follow any other.

    def __init__(self, config: TaggerConfig) -> None:
        labels = cast(dict[int, str], config.id2label)
        self.state_sizes = config.state_sizes
        self.columns = cast(tuple[Column, ...], tuple(config.columns))
        self.tags = [tuple(labels[i].split(_SEPARATOR)) for i in range(len(labels))]
        self.values = [dict(zip(self.columns, tag, strict=True)) for tag in self.tags]
        self._partial = [tuple(label.split(_SEPARATOR)) for label in config.partial_labels]
        self._label_ids = {tag: i for i, tag in enumerate(self.tags + self._partial)}

    def labels(self, sentence: TaggedSentence) -> list[int]:
        """Ids for the CRF's loss. A tag that training never saw is unknown."""
        unknown = len(self.tags)
        return [self._label_ids.get(tag, unknown) for tag in _known_values(sentence, self.columns)]

    @cached_property
    def tag_sets(self) -> np.ndarray:
        """[partial tags, tags]: which tags each partial one could be. The first could be any."""
        return np.stack([_matches(partial, np.array(self.tags)) for partial in self._partial])

    def attributes(self) -> list[list[int]]:
        """Ids of what each tag is made of. Saved weights depend on this numbering."""
        ids: dict[tuple[str, ...], int] = {}
        return [
            [ids.setdefault(attribute, len(ids)) for attribute in _attributes(values)]
            for values in self.values
        ]


def learn_tagset(sentences: Sequence[TaggedSentence], max_states: int) -> dict[str, Any]:
    """The config fields that describe the tags of a corpus."""
    columns = tuple(
        column
        for column in COLUMNS
        if any(value and value != NO_FEATURES for s in sentences for value in s.get(column) or ())
    )
    if not columns:
        raise InputError("The corpus has no tags; fill in its UPOS, XPOS or FEATS column.")
    counts = Counter(tag for sentence in sentences for tag in _known_values(sentence, columns))
    unknown = ("",) * len(columns)
    del counts[unknown]

    # A partial tag becomes a tag of its own only if nothing fuller in the corpus fits it.
    tags = [tag for tag in counts if all(tag)]
    partial = [unknown]
    for tag in sorted((tag for tag in counts if not all(tag)), key=lambda tag: tag.count("")):
        (partial if tags and _matches(tag, np.array(tags)).any() else tags).append(tag)

    states = _group_into_states(sorted(tags, key=lambda tag: -counts[tag]), max_states)
    labels = [_SEPARATOR.join(tag) for state in states for tag in state]
    return {
        "columns": list(columns),
        "id2label": dict(enumerate(labels)),
        "label2id": {label: i for i, label in enumerate(labels)},
        "state_sizes": list(map(len, states)),
        "partial_labels": list(map(_SEPARATOR.join, partial)),
    }


def _group_into_states(commonest_first: list[Tag], max_states: int) -> list[list[Tag]]:
    """Common tags get a CRF state each. The rest share one for each part of speech."""
    if len(commonest_first) <= max_states:
        return [[tag] for tag in commonest_first]
    # Where the first column alone is a large tagset, only its common values get a shared state.
    shared = dict(Counter(tag[0] for tag in commonest_first).most_common(max_states // 3))
    own = max_states - len(shared) - 1
    groups: dict[str | None, list[Tag]] = {}
    for tag in commonest_first[own:]:
        groups.setdefault(tag[0] if shared.get(tag[0], 0) > 1 else None, []).append(tag)
    return [[tag] for tag in commonest_first[:own]] + list(groups.values())


def _known_values(sentence: TaggedSentence, columns: tuple[Column, ...]) -> Iterable[Tag]:
    return (tuple(value or "" for value in tag) for tag in tags_of(sentence, columns))


def _matches(partial: Tag, tags: np.ndarray) -> np.ndarray:
    wanted = np.array(partial)
    return np.all((tags == wanted) | (wanted == ""), axis=1)


def _attributes(values: dict[Column, str]) -> list[tuple[str, ...]]:
    """Each part of speech, each feature, and each feature as used with this part of speech."""
    features = _BETWEEN_FEATURES.split(values["feats"]) if "feats" in values else []
    pos = values.get("upos") or values.get("xpos")
    return [
        *((column, value) for column, value in values.items() if column != "feats"),
        *(("feats", feature) for feature in features),
        *(("feats", feature, pos or values["feats"]) for feature in features),
    ]
