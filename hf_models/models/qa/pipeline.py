"""The `extractive-qa` pipeline."""

from collections.abc import Mapping
from typing import Any

from ..hub.pipeline import HeadPipeline
from .task import QaTask


class QuestionAnsweringPipeline(HeadPipeline):
    """Takes `question` and `context`, or dicts of them. Gives `answer`, `start`, `end`, `score`.

    With `handle_impossible_answer`, the answer is empty where the model prefers none.
    """

    task_family = QaTask
    parameter_names = ("handle_impossible_answer",)

    def __call__(  # type: ignore[override]
        self, inputs: Any = None, context: Any = None, question: Any = None, **parameters: Any
    ) -> Any:
        if context is not None:
            question = inputs if question is None else question
            if isinstance(question, str):
                inputs = {"question": question, "context": context}
            else:
                contexts = [context] * len(question) if isinstance(context, str) else context
                inputs = [
                    {"question": q, "context": c} for q, c in zip(question, contexts, strict=True)
                ]
        return super().__call__(inputs, **parameters)

    def record(self, given: Any) -> Any:
        fields = given if isinstance(given, Mapping) else {}
        if not all(isinstance(fields.get(name), str) for name in ("question", "context")):
            raise TypeError(f"{self.task} takes a question and a context, not {given!r:.60}.")
        return given
