"""A classifier's classes: learning them from a corpus, and matching a corpus's labels to them."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from torch import Tensor

from ...corpora.labelled_texts import LabelledText
from ...errors import InputError
from .modeling import MULTI_LABEL


def learn_classes(records: Sequence[LabelledText]) -> dict[str, Any]:
    """The config fields that describe a corpus."""
    labels = [_as_list(record["label"]) for record in records]
    # A class that is typed in several letter cases takes its commonest spelling.
    ranked = Counter(name for some in labels for name in some).most_common()
    names = sorted(
        {name.lower(): name for name, _ in reversed(ranked)}.values(), key=lambda n: (n.zfill(9), n)
    )
    names = names if all(map(str.isdigit, names)) else sorted(names)
    is_multiple = any(len(some) != 1 for some in labels)
    if len(names) < 2 - is_multiple:
        raise InputError("The corpus has fewer than two classes; give texts with several labels.")
    are_pairs = {record.get("text_pair") is not None for record in records}
    if len(are_pairs) > 1:
        raise InputError("Only some of the corpus's texts have a text_pair; give all or none one.")
    return {
        "id2label": dict(enumerate(names)),
        "label2id": {name: i for i, name in enumerate(names)},
        "problem_type": MULTI_LABEL if is_multiple else "single_label_classification",
        "reads_pairs": are_pairs.pop(),
    }


class Classes:
    def __init__(self, config: Any) -> None:
        self.names: list[str] = [config.id2label[i] for i in range(config.num_labels)]
        self.is_multiple = config.problem_type == MULTI_LABEL or config.num_labels == 1
        self._is_regression = config.problem_type == "regression"
        # Corpora for a Hub model often give its classes in lower case, or by their ids.
        ids = {} if any(map(str.isdigit, self.names)) else dict(enumerate(self.names))
        self._aliases = {str(i): name for i, name in ids.items()}
        self._aliases |= {name.lower(): name for name in self.names}

    def named(self, label: Any) -> list[str]:
        """A corpus's label, in the model's names as far as it has them."""
        return [n if n in self.names else self._aliases.get(n.lower(), n) for n in _as_list(label)]

    def target(self, label: Any) -> np.ndarray:
        named = self.named(label)
        if not {*named} <= {*self.names} or not (self.is_multiple or len(named) == 1):
            known = ", ".join(self.names[:20])
            raise InputError(f"The model cannot learn the label {label!r}; it has one of {known}.")
        if self.is_multiple:
            return np.isin(self.names, named).astype(np.float32)
        return np.array(self.names.index(named[0]))

    def chances(self, logits: Tensor) -> list[dict[str, float]]:
        if not self._is_regression:
            logits = logits.sigmoid() if self.is_multiple else logits.softmax(dim=1)
        return [dict(zip(self.names, row, strict=True)) for row in logits.tolist()]

    def chosen(self, chances: Mapping[str, float]) -> list[str]:
        if self.is_multiple:
            return [name for name in self.names if chances.get(name, 0) >= 0.5]
        return [max(self.names, key=lambda name: chances.get(name, 0))]


def _as_list(label: Any) -> list[str]:
    names = label if isinstance(label, list | tuple) else [label]
    return [unicodedata.normalize("NFC", str(name)) for name in names]
