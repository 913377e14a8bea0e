"""The manual lists all that there is, truly, and its links lead somewhere."""

import re
import tomllib

import pytest
import typer

import hf_models
from hf_models import (
    Doc2VecConfig,
    NerConfig,
    NerTask,
    NgramConfig,
    SoulConfig,
    TaggerConfig,
    TranslatorConfig,
    Word2VecConfig,
)
from hf_models.models.translator.decoding import Decoding
from hf_models.models.xlm.task import XlmSettings
from hf_models.settings import settings_of
from hf_models.tokenization.subwords import SubwordSettings
from hf_models.training.schedule import TrainingSettings
from hf_models.training.translator import TranslatorSettings
from spacy_nnlp.cli import app


@pytest.mark.parametrize(
    ("page", "first", "second"),
    [
        ("model", TaggerConfig(), NerConfig()),
        ("training", TrainingSettings(), TrainingSettings.over(NerTask.adamw_defaults, {})),
        ("vectors", Word2VecConfig(), Doc2VecConfig()),
        ("language-models", NgramConfig(), NgramConfig()),
        ("soul", SoulConfig(), SoulConfig()),
        ("subwords", SubwordSettings(), SubwordSettings()),
        ("pretraining", XlmSettings(), XlmSettings()),
        ("translator", Decoding(), Decoding()),
        ("translator-training", TranslatorConfig(), TranslatorConfig()),
        ("translator-training", TranslatorSettings(), TranslatorSettings()),
    ],
)
def test_every_setting_is_listed_with_its_default(page, first, second, root):
    text = (
        (root / "docs" / f"{page}.md").read_text("utf-8").replace("| suits the corpus |", "| 0 |")
    )
    for name in settings_of(type(first)) | settings_of(type(second)):
        usual, *other = dict.fromkeys(
            getattr(one, name) for one in (first, second) if hasattr(one, name)
        )
        assert f"| `{name}` | {usual}{''.join(f' ({value})' for value in other)} |" in text


def test_every_public_name_is_in_the_python_reference(root):
    text = (root / "docs" / "python.md").read_text("utf-8")
    groups = tomllib.loads((root / "pyproject.toml").read_text())["project"]["entry-points"]
    names = [*hf_models.__all__, *(name for group in groups.values() for name in group)]
    assert [name for name in names if f"`{name}" not in text] == []


def test_every_command_and_option_is_in_the_command_reference(root):
    text = "".join((root / "docs" / f"{n}.md").read_text("utf-8") for n in ("commands", "metrics"))
    for name, command in typer.main.get_command(app).commands.items():
        options = [one.opts[0] for one in command.params if one.opts[0].startswith("--")]
        assert [wanted for wanted in (f"nnlp {name}", *options) if wanted not in text] == []


def test_links_lead_to_pages_and_headings(root):
    for page in (*root.glob("*.md"), *root.glob("docs/*.md")):
        links = re.findall(r"\]\((?!http)([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8"))
        for name, anchor in links:
            text = (page.parent / name if name else page).read_text("utf-8")
            headings = re.findall(r"^#+ (.+)", text.lower(), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
            assert anchor in ("", *anchors), (page.name, name, anchor)
