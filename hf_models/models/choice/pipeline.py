"""The `multiple-choice` pipeline."""

from typing import Any

from ...corpora.choices import parse_choice
from ..hub.pipeline import HeadPipeline
from .task import ChoiceTask


class MultipleChoicePipeline(HeadPipeline):
    """Takes `prompt` and `choices`, or dicts of them.

    Gives the best `choice`, its place as `label`, its `score`, and the `scores` of them all.
    """

    task_family = ChoiceTask
    parameter_names = ()

    def __call__(  # type: ignore[override]
        self, inputs: Any = None, choices: Any = None, prompt: Any = None, **parameters: Any
    ) -> Any:
        if choices is not None:
            inputs = {"prompt": inputs if prompt is None else prompt, "choices": choices}
        return super().__call__(inputs, **parameters)

    def record(self, given: Any) -> Any:
        return parse_choice(given)
