"""`text-classification` and `feature-extraction` give what transformers' own classes give."""

import numpy as np
import pytest
from transformers import FeatureExtractionPipeline, TextClassificationPipeline, pipeline
from transformers.pipelines.pt_utils import KeyDataset

TEXTS = ["Tea with milk.", "", "the king  [MASK] naps", "dogs"]


def both(task, stock_class, folder):
    model = str(folder)
    return pipeline(task, model=model), pipeline(task, model=model, pipeline_class=stock_class)


@pytest.fixture(scope="module")
def on_transformer(train_head, checkpoints):
    return train_head("textcat", f"encoder={checkpoints['roberta']}", "epochs=1")


@pytest.mark.parametrize("model", ["trained_textcat", "on_transformer"])
@pytest.mark.parametrize(
    "options", [{}, {"top_k": None}, {"top_k": 2, "function_to_apply": "none"}]
)
def test_classes_come_in_the_stock_shapes(model, options, request):
    folder = request.getfixturevalue(model) / "nnlp_textcat"
    ours, stock = both("text-classification", TextClassificationPipeline, folder)
    assert type(ours) is not type(stock)

    def near(found):
        return pytest.approx(found, abs=5e-3) if isinstance(found, dict) else list(map(near, found))

    for inputs in (TEXTS, TEXTS[0], {"text": TEXTS[0]}):
        assert ours(inputs, **options) == near(stock(inputs, **options))
    rows = KeyDataset([{"text": text} for text in TEXTS], "text")
    assert list(ours(rows, **options)) == ours(TEXTS, **options)
    assert len(ours(rows)) == len(TEXTS)


def test_the_model_odd_inputs_and_live_streams_are_as_with_the_stock_one(on_transformer):
    ours, stock = both(
        "text-classification", TextClassificationPipeline, on_transformer / "nnlp_textcat"
    )
    texts = iter(TEXTS)
    assert next(ours(text for text in texts))["label"] == stock(TEXTS[0])[0]["label"]
    assert next(texts) == TEXTS[1]
    split = {"text": ["Tea", "milk"], "is_split_into_words": True}
    assert ours(split) == stock(split)


def test_a_long_text_is_read_whole_unless_truncation_is_asked_for(on_transformer):
    classify = pipeline("text-classification", model=str(on_transformer / "nnlp_textcat"))
    texts = ["tea " * 50 + ending * 50 for ending in ("king ", "dogs ")]
    first, second = classify(texts)
    assert first != second
    first, second = classify(texts, truncation=True, max_length=30)
    assert first == second


@pytest.mark.parametrize("kind", ["elmo", "cove", "bert", "xlm"])
def test_features_equal_the_stock_ones_and_cover_a_long_text(kind, pretrained):
    folder = pretrained(kind) / "nnlp_encoder"
    ours, stock = both("feature-extraction", FeatureExtractionPipeline, folder)
    for found, expected in zip(ours(TEXTS), stock(TEXTS), strict=True):
        np.testing.assert_allclose(found, expected, atol=5e-3)
    long = "the old dog " * 500
    rows = ours(long, return_tensors=True)
    assert rows.shape[:2] == (1, len(ours.tokenizer(long)["input_ids"]))


def test_other_models_get_the_stock_classes(checkpoints):
    stock = {
        "feature-extraction": FeatureExtractionPipeline,
        "sentiment-analysis": TextClassificationPipeline,
    }
    for task, expected in stock.items():
        assert type(pipeline(task, model=checkpoints["bert"])) is expected
