import tracemalloc

import datasets
import pytest
import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer, pipeline

from hf_models import InputError, TaggingTask, read_conllu
from hf_models.layers.packed import set_precision
from hf_models.models.labelling import prediction


@pytest.fixture
def tag(trained):
    return pipeline("sequence-tagging", model=str(trained / "nnlp_tagger"))


def test_the_pipeline_gives_a_dict_a_word(tag):
    words = tag("  The dog isn't his.")
    assert [(w["word"], w["start"], w["end"], w["upos"]) for w in words] == [
        ("The", 2, 5, "DET"),
        ("dog", 6, 9, "NOUN"),
        ("is", 10, 12, "AUX"),
        ("n't", 12, 15, "PART"),
        ("his", 16, 19, "PRON"),
        (".", 19, 20, "PUNCT"),
    ]
    assert list(words[0]) == ["word", "start", "end", "score", "upos", "xpos", "feats"]
    assert all(0 < word["score"] <= 1 for word in words)


def test_the_pipeline_takes_texts_words_and_streams(tag):
    inputs = ["We left .", ["We", "left", "."], "", []]
    expected = [tag("We left .")] * 2 + [[], []]
    assert tag(inputs) == list(tag(iter(inputs), batch_size=3)) == expected
    assert tag([]) == []
    with pytest.raises(TypeError, match="string or a list of words"):
        tag([[1, 2]])


def test_a_saved_pipeline_opens_again(tag, tmp_path):
    tag.save_pretrained(tmp_path)
    assert pipeline("sequence-tagging", model=str(tmp_path))("We left.") == tag("We left.")


def test_forward_gives_the_tags_of_predict(trained, task, sentences):
    folder, words = trained / "nnlp_tagger", [sentence["words"] for sentence in sentences[:20]]
    inputs = AutoTokenizer.from_pretrained(folder)(
        words, is_split_into_words=True, return_tensors="pt"
    )
    output = AutoModelForTokenClassification.from_pretrained(folder)(**inputs)
    assert output.logits.shape == (*inputs["input_ids"].shape, task.model.config.num_labels)
    assert output.tags[inputs["attention_mask"].bool()].tolist() == task.predict(words).tags


def test_int16_agrees_with_float32(task, sentences):
    words = [sentence["words"] for sentence in sentences]
    fast = task.predict(words)
    set_precision(task.model, "float32")
    exact = task.predict(words)
    assert fast.tags == exact.tags
    assert fast.scores == pytest.approx(exact.scores, abs=2e-3)


def test_unknown_labels_add_no_loss(task, write_conllu):
    unknown, labelled = read_conllu(write_conllu(["1 We", "2 left"], ["1 left VERB VBD"]))
    batch = task.collator([task.encode(unknown)])
    assert task.model(**batch).loss.item() == pytest.approx(0, abs=1e-5)
    assert labelled["feats"] == ["_"]


def test_windows_join_up_to_the_whole_sequence(task, sentences, monkeypatch):
    words = [word for sentence in sentences for word in sentence["words"]]
    assert len(words) > prediction.WINDOW
    windowed = task.predict([words])
    monkeypatch.setattr(prediction, "WINDOW", len(words))
    assert windowed.tags == task.predict([words]).tags


def peak_megabytes(function):
    function()
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def test_a_huge_token_is_read_whole_in_little_memory(task):
    words = ["the"] * 250 + ["a" * 200_000] + ["dog"] * 250
    assert peak_megabytes(lambda: task.predict([words])) < 20
    marked = [*words[:250], "a" * 100_000 + "-9" + "a" * 99_998, *words[251:]]
    assert len(task.predict([words]).tags) == 501
    assert task.predict([marked]).scores[250] != task.predict([words]).scores[250]


def test_short_sentences_are_not_padded_to_a_long_one(task, sentences):
    short, long = [sentence["words"] for sentence in sentences[:50]], [["dog"] * 5000]
    alone = peak_megabytes(lambda: task.predict(long))
    assert peak_megabytes(lambda: task.predict(short + long)) < 1.5 * alone
    assert task.predict(short + long).tags == task.predict(short).tags + task.predict(long).tags


def test_the_torch_path_gives_the_loss_and_tags_of_the_kernels(task, sentences):
    """float64 takes the path that a GPU takes."""
    batch = task.collator(list(map(task.encode, sentences[:9])))
    kernels, plain = task.model(**batch), task.model.double()(**batch)
    torch.testing.assert_close(plain.loss, kernels.loss, atol=1e-4, rtol=0)
    assert torch.equal(plain.tags, kernels.tags)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_gives_the_loss_and_tags_of_the_cpu(task, sentences):
    batch = task.collator(list(map(task.encode, sentences[:9])))
    words = [sentence["words"] for sentence in sentences[:9]]
    loss, tags = task.model(**batch).loss.item(), task.predict(words).tags
    task.model.cuda()
    assert task.model(**batch.to("cuda")).loss.item() == pytest.approx(loss, abs=1e-2)
    assert task.predict(words).tags == tags
    task.model.train()(**batch).loss.backward()
    assert all(parameter.grad.isfinite().all() for parameter in task.model.parameters())


def test_a_newer_format_is_refused(task, tmp_path):
    task.model.config.format_version += 1
    task.save_pretrained(tmp_path)
    with pytest.raises(InputError, match="upgrade spacy-nnlp"):
        TaggingTask.from_pretrained(tmp_path)


def test_threads_change_nothing(task, sentences):
    words = [sentence["words"] for sentence in sentences] * 4
    expected = task.predict(words)
    torch.set_num_threads(3)
    try:
        assert task.predict(words) == expected
        assert torch.get_num_threads() == 3
    finally:
        torch.set_num_threads(1)


def test_missing_weights_are_refused(task, tmp_path):
    del task.model.crf.transitions
    task.save_pretrained(tmp_path)
    with pytest.raises(InputError, match=r"lacks the weights crf\.transitions"):
        TaggingTask.from_pretrained(tmp_path)


def test_bf16_autocast_gives_nearly_the_same_loss(task, sentences):
    batch = task.collator(list(map(task.encode, sentences[:9])))
    with torch.autocast("cpu"):
        loss = task.model(**batch).loss
    loss.backward()
    assert loss.item() == pytest.approx(task.model(**batch).loss.item(), abs=0.01)


def test_a_hugging_face_dataset_encodes_like_a_list(task, sentences):
    mapped = datasets.Dataset.from_list(sentences[:9]).map(task.encode)
    features = list(mapped.select_columns(["input_ids", "char_ids", "labels"]))
    expected = task.collator(list(map(task.encode, sentences[:9])))
    torch.testing.assert_close(dict(task.collator(features)), dict(expected))
