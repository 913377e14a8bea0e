"""SQuAD's exact match and F1 (Rajpurkar et al. 2016), over the words of short answers."""

import re
import string
from collections import Counter
from collections.abc import Sequence

import datasets
import evaluate

_USAGE = """
Args:
    predictions: an answer for each question; "" says that there is none.
    references: for each question, a list of the right answers, which is empty if there is none.
Returns:
    score, f1: the mean of each answer's best F1 against a reference, from 0 to 100.
    exact_match: how many in 100 equal a reference. Both ignore letter case, ASCII punctuation
        and the English articles, as SQuAD's own script does.
    questions: their number.
"""
_ARTICLES = re.compile(r"\b(?:a|an|the)\b")
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


class AnswerF1(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        text = datasets.Value("string")
        features = datasets.Features({"predictions": text, "references": datasets.List(text)})
        return evaluate.MetricInfo(__doc__, "", features, _USAGE)

    def add_batch(self, *, predictions: Sequence[str], references: Sequence[object]) -> None:
        """Add the answers to some questions."""
        if isinstance(predictions, str) or any(isinstance(one, str | dict) for one in references):
            raise ValueError(f"Each question needs an answer and a list of references.{_USAGE}")
        super().add_batch(predictions=predictions, references=references)

    def _compute(
        self, predictions: Sequence[str], references: Sequence[Sequence[str]]
    ) -> dict[str, float]:
        exact = overlap = 0.0
        for prediction, answers in zip(predictions, references, strict=True):
            found, right = _words(prediction), list(filter(None, map(_words, answers))) or [[]]
            exact += found in right
            overlap += max(_f1(found, one) for one in right)
        count = len(predictions)
        f1, exact_match = (100 * total / max(count, 1) for total in (overlap, exact))
        return {"score": f1, "f1": f1, "exact_match": exact_match, "questions": count}


def _words(answer: str) -> list[str]:
    return _ARTICLES.sub(" ", answer.lower().translate(_NO_PUNCTUATION)).split()


def _f1(found: list[str], right: list[str]) -> float:
    shared = (Counter(found) & Counter(right)).total()
    return 2 * shared / (len(found) + len(right)) if found or right else 1.0
