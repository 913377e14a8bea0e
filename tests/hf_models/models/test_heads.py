import itertools
import os

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoModel, AutoTokenizer, pipeline

from hf_models import ChoiceTask, EncoderTask, InputError, NerTask, QaTask, TextcatTask
from hf_models.layers.packed import set_precision
from hf_models.models.kinds import KINDS
from hf_models.models.labelling.passage import Passage
from hf_models.models.qa.spans import LONGEST_ANSWER, Reading, best_answer
from hf_models.tokenization.windows import overlapping

bodies = pytest.mark.parametrize("body", ["bert", "roberta"])
hub = pytest.mark.skipif("NNLP_HUB" not in os.environ, reason="NNLP_HUB is not set")


@bodies
def test_a_word_s_vector_is_the_mean_of_its_pieces(body, checkpoints):
    text, folder = "Unbarking dogs nap", checkpoints[body]
    encoded = AutoTokenizer.from_pretrained(folder)(text, return_tensors="pt")
    states = AutoModel.from_pretrained(folder)(**encoded).last_hidden_state[0].detach()
    expected = [states[slice(*encoded.word_to_tokens(i))].mean(dim=0) for i in range(3)]
    texts = [text.split(), [], ["dog"] * 500]
    found, empty, long = EncoderTask.from_pretrained(folder).predict(
        list(map(Passage.from_words, texts))
    )
    np.testing.assert_allclose(found, np.stack(expected), atol=5e-3)
    assert empty.shape == (0, 32)
    assert np.abs(long).sum(axis=1).min() > 1


@bodies
@pytest.mark.parametrize("kind", ["textcat", "choice", "qa"])
@pytest.mark.parametrize("threads", [1, 2])
def test_groups_give_the_loss_of_one_padded_batch(kind, body, threads, checkpoints, head_files):
    records = KINDS[kind].task.read(head_files[kind])
    task = KINDS[kind].task.build(records, encoder=checkpoints[body])
    set_precision(task.model.eval(), "float32")
    features = task.training_set(records[:40])
    if kind == "qa":  # transformers lets padding compete with the answer.
        features = [f for f in features if len(f["input_ids"]) == len(features[0]["input_ids"])]
    batch, weight = task.collator(features), task.model.get_input_embeddings().weight
    torch.set_num_threads(threads)
    try:
        losses = task.summed_loss(batch) / task.count_items(batch), task.model(**batch).loss
        results = [(loss, torch.autograd.grad(loss, weight)) for loss in losses]
    finally:
        torch.set_num_threads(1)
    torch.testing.assert_close(*results)


@pytest.mark.parametrize("tuning", ["adapters", "full", "frozen"])
def test_tuning_learns_and_saves_a_plain_checkpoint(tuning, train_head, checkpoints, head_files):
    settings = f"encoder={checkpoints['bert']}", f"tuning={tuning}", "learning_rate=0.02"
    folder = str(train_head("textcat", *settings, "epochs=10") / "nnlp_textcat")
    task, records = TextcatTask.from_pretrained(folder), TextcatTask.read(head_files["textcat"])
    assert task.evaluate(records)["score"] > (60 if tuning == "frozen" else 95)
    theirs = pipeline("text-classification", model=folder)(records[0]["text"], top_k=None)
    expected = {one["label"]: one["score"] for one in theirs}
    assert task.predict(records[:1]) == [pytest.approx(expected, abs=5e-3)]
    before, after = (AutoModel.from_pretrained(f) for f in (checkpoints["bert"], folder))
    kept = [
        torch.equal(*(model.get_submodule(name).weight for model in (before, after)))
        for name in ("embeddings.word_embeddings", "encoder.layer.0.output.dense")
    ]
    assert kept == [tuning != "full", tuning == "frozen"]


@pytest.mark.parametrize("encoder", ["", "bert", "elmo"])
def test_pairs_and_several_labels(encoder, checkpoints, trained_elmo, tiny):
    records = [
        {"text": a, "text_pair": b, "label": [n for n, w in (("a", a), ("b", b)) if w == "tea"]}
        for a, b in itertools.product(["tea", "king"], repeat=2)
    ]
    settings = {"": tiny, "bert": {"encoder": checkpoints["bert"]}}
    task = TextcatTask.build(records, **settings.get(encoder, {"encoder": str(trained_elmo)}))
    batch = task.collator(task.training_set(records * 4))
    optimizer = torch.optim.Adam(task.model.train().parameters(), 0.004)
    for _ in range(80):
        task.summed_loss(batch).backward()
        optimizer.step()
        optimizer.zero_grad()
    assert task.evaluate(records)["score"] == 100
    with pytest.raises(InputError, match="classifies pairs"):
        task.predict(["tea"])


def test_a_label_s_letter_case_makes_no_other_class(tiny):
    records = [{"text": "a", "label": label} for label in ("NEG", "Pos", "neg", "neg")]
    task = TextcatTask.build(records, **tiny)
    assert task.classes.names == ["Pos", "neg"]
    assert [row["labels"] for row in task.training_set(records)] == [1, 0, 1, 1]


@pytest.mark.parametrize("encoder", ["", "roberta"])
def test_the_end_of_a_long_text_counts(encoder, checkpoints, head_files, tiny):
    settings = {"encoder": checkpoints[encoder]} if encoder else tiny
    task = TextcatTask.build(TextcatTask.read(head_files["textcat"]), **settings)
    first, second = task.predict(["tea " * 1500 + end * 30 for end in ("king ", "dogs ")])
    assert first != pytest.approx(second, abs=1e-5)


@given(st.integers(1, 400), st.integers(0, 99))
def test_the_best_answer_among_windows_is_that_of_enumeration(length, seed):
    logits = np.random.default_rng(seed).normal(size=(length, 2))
    readings = [Reading(w, logits[w.read], 0.0) for w in overlapping(length, 150)]
    spans = {
        (first, last): logits[first, 0] + logits[last, 1]
        for first in range(length)
        for last in range(first, min(first + LONGEST_ANSWER, length))
    }
    *best, score = best_answer(readings, np.ones(length, bool), may_abstain=False)
    assert tuple(best) == max(spans, key=spans.get)
    assert score == pytest.approx(np.exp(spans[tuple(best)]) / np.exp([*spans.values()]).sum())


def test_an_answer_is_found_anywhere_in_a_long_context(trained_qa):
    ask = pipeline("extractive-qa", model=str(trained_qa / "nnlp_qa"))
    contexts = [f"{'tea milk ' * n}Omar {'tea milk ' * (300 - n)}" for n in (0, 141, 300)]
    for context, found in zip(contexts, ask(question=["Who?"] * 3, context=contexts), strict=True):
        assert (found["answer"], found["start"]) == ("Omar", context.index("Omar"))
    assert ask(question="Who?", context=" ")["answer"] == ""


def test_questions_may_have_any_number_of_choices(trained_choice):
    choose = pipeline("multiple-choice", model=str(trained_choice))
    questions = [
        {"prompt": "Dogs nap", "choices": c} for c in (["king", "tea"], ["tea", "king"] * 2)
    ]
    found = choose(questions)
    assert [one["choice"] for one in found] == ["tea", "tea"]
    assert found[0]["scores"] == pytest.approx(
        choose("Dogs nap", ["king", "tea"])["scores"], abs=1e-3
    )


@pytest.mark.parametrize("task_class", [TextcatTask, QaTask, ChoiceTask, NerTask])
def test_a_checkpoint_with_the_wrong_head_is_refused(
    task_class, checkpoints, trained_qa, trained_choice
):
    other = trained_choice if task_class is QaTask else trained_qa / "nnlp_qa"
    for folder in (checkpoints["bert"], other):
        with pytest.raises(InputError, match=r"has no trained \w+ head"):
            task_class.from_pretrained(folder)


@pytest.mark.parametrize("name", ["extractive-qa", "multiple-choice"])
def test_the_pipelines_refuse_it_too(name, checkpoints):
    with pytest.raises(InputError, match="has no trained"):
        pipeline(name, model=checkpoints["bert"])


@hub
def test_checkpoints_from_the_hub():
    ask = pipeline("extractive-qa", model="distilbert/distilbert-base-cased-distilled-squad")
    assert ask("Where does Ann live?", "Ann moved to Oslo last year.")["answer"] == "Oslo"
    (found,) = NerTask.from_pretrained("dslim/bert-base-NER").predict([["Ann", "left", "Oslo"]])
    assert list(found) == [(0, 1, "PER"), (2, 3, "LOC")]
