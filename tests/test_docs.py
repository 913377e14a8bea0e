"""The manual's Python examples run, and its tables of settings are true."""

import re

import pytest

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

MODELS = {
    "my-tagger": "trained",
    "my-ner": "trained_ner",
    "my-vectors": "trained_vectors",
    "my-lm": "trained_ngram",
    "en-de": "trained_translator",
    "my-pieces": "trained_pieces",
    "my-elmo": "trained_elmo",
    "my-bert": "trained_bert",
    "my-textcat": "trained_textcat",
    "my-qa": "trained_qa",
    "my-choice": "trained_choice",
}
PAGES = [
    "README.md",
    *(
        f"docs/{name}.md"
        for name in (
            "tagger",
            "ner",
            "confidence",
            "training",
            "vectors",
            "language-models",
            "soul",
            "subwords",
            "metrics",
            "translator",
            "translator-training",
            "encoders",
            "pretraining",
            "textcat",
            "questions",
            "publishing",
        )
    ),
]


@pytest.mark.parametrize("page", PAGES)
def test_examples_run(page, root, request, tmp_path, monkeypatch):
    for name, fixture in MODELS.items():
        (tmp_path / name).symlink_to(request.getfixturevalue(fixture))
    (tmp_path / "sample").symlink_to(root / "sample")
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", (root / page).read_text("utf-8"), re.DOTALL)
    assert examples
    for example in examples:
        exec(example, {})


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
