import pickle

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example

from hf_models import InputError

TEXTS = ["dogs chase cats", "", "cats nap", "Zoë " * 3000, "привет 你好"]


def build(root, **overrides):
    small = {"components.tok2vec.model.width": 24, "nlp.lang": "en", **overrides}
    config = spacy.util.load_config(root / "configs" / "parser.cfg", overrides=small)
    return spacy.util.load_model_from_config(config, auto_fill=True)


@pytest.fixture(scope="module")
def parser(root):
    settings = {"char_filters": 32, "spelling_dim": 16, "affix_buckets": 100}
    overrides = {
        "components.tok2vec.model.settings": settings,
        "components.parser.min_action_freq": 1,
    }
    nlp = build(root, **overrides)
    trees = [
        ("dogs chase cats", [1, 1, 1], ["nsubj", "ROOT", "obj"]),
        ("big cats nap", [1, 2, 2], ["amod", "nsubj", "ROOT"]),
        ("feed big dogs", [0, 2, 0], ["ROOT", "amod", "obj"]),
    ]
    examples = [
        Example.from_dict(nlp.make_doc(text), {"heads": heads, "deps": labels})
        for text, heads, labels in trees
    ]
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate, optimizer.schedules = 0.01, {}
    untrained = nlp(TEXTS[0]).tensor
    for _ in range(60):
        nlp.update(examples, sgd=optimizer)
    assert abs(nlp(TEXTS[0]).tensor - untrained).mean() > 0.05
    assert nlp.evaluate(examples)["dep_las"] == 1
    return nlp


def test_alone_equals_batched(parser):
    for doc, text in zip(parser.pipe(TEXTS), TEXTS, strict=True):
        assert doc.tensor.shape == (len(doc), 24)
        assert np.array_equal(doc.tensor, parser(text).tensor)


def test_it_survives_saving_pickling_and_moving_into_the_parser(parser, tmp_path):
    parser.to_disk(tmp_path)
    loaded, alone = spacy.load(tmp_path), spacy.load(tmp_path)
    alone.replace_listeners("tok2vec", "parser", ["model.tok2vec"])
    for copy in (loaded, pickle.loads(pickle.dumps(loaded)), alone):
        doc = copy(TEXTS[0])
        assert np.array_equal(doc.tensor, parser(TEXTS[0]).tensor)
        assert [token.dep_ for token in doc] == ["nsubj", "ROOT", "obj"]


def test_saved_bytes_keep_their_meaning(root):
    saved = root / "tests" / "saved" / "tok2vec-2"
    model = spacy.registry.architectures.get("nnlp.CharBiLSTM.v1")(width=4)
    model.from_disk(saved / "model")
    (vectors,) = model.predict([Doc(spacy.Vocab(), ["Zoë", "sang", "你好"])])
    assert vectors == pytest.approx(np.loadtxt(saved / "expected.txt"), abs=1e-3)


@pytest.mark.parametrize("setting", [{"width": 25}, {"settings": {"word_dim": 8}}])
def test_settings_that_cannot_apply_are_refused(setting):
    with pytest.raises(InputError, match=r"even|Unknown setting"):
        spacy.registry.architectures.get("nnlp.CharBiLSTM.v1")(**setting)
