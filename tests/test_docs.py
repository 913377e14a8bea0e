"""The manual's Python examples run, and its tables of settings are true."""

import re

import pytest

from hf_models import TaggerConfig
from hf_models.settings import settings_of
from hf_models.training.schedule import TrainingSettings


@pytest.mark.parametrize("page", ["README.md", "docs/tagger.md", "docs/training.md"])
def test_examples_run(page, root, trained, tmp_path, monkeypatch):
    (tmp_path / "my-tagger").symlink_to(trained)
    (tmp_path / "sample").symlink_to(root / "sample")
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", (root / page).read_text("utf-8"), re.DOTALL)
    assert examples
    for example in examples:
        exec(example, {})


@pytest.mark.parametrize(
    ("page", "owner"), [("tagger", TaggerConfig), ("training", TrainingSettings)]
)
def test_every_setting_is_listed_with_its_default(page, owner, root):
    text = (root / "docs" / f"{page}.md").read_text("utf-8")
    for name in settings_of(owner):
        assert f"| `{name}` | {getattr(owner(), name) or 'suits the corpus'} |" in text
