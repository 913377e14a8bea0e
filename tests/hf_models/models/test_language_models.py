"""What both kinds of language model do, and SOUL's own stages."""

import copy
import math

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import (
    AutoModelForCausalLM,
    AutoTokenizer,
    DataCollatorForLanguageModeling,
    Trainer,
    TrainingArguments,
    pipeline,
)

from hf_models import InputError, NgramTask, SoulTask, SpooledCorpus, metrics
from hf_models.kernels.ngram import END, START
from hf_models.models.soul.clustering import choose_sizes, grow_tree
from hf_models.training.optimizer import optimizing
from hf_models.training.progress import ProgressReport
from hf_models.training.schedule import TrainingSettings
from hf_models.training.trainer import train

SMALL = {"dim": 16, "hidden_size": 32, "order": 8, "near_words": 2}
# Rare nouns are followed by "sleeps", and rare verbs by "it".
PATTERNS = [f"the noun{i} sleeps" for i in range(40)] + [f"we verb{i} it" for i in range(40)]


@pytest.fixture(params=["trained_ngram", "trained_soul"])
def folder(request):
    return request.getfixturevalue(request.param) / "nnlp_lm"


@pytest.fixture
def model(folder):
    return NgramTask.from_pretrained(folder)


def test_a_b_has_three_events(model):
    (found,) = model.score(["dogs bark"])
    events = found["logprobs"] + found["ends"]
    assert (len(events), found["logprob"]) == (3, pytest.approx(sum(events)))
    scores = model.evaluate(["dogs bark", " "])
    assert scores["events"] == 3
    assert (
        scores["score"]
        == pytest.approx(found["perplexity"])
        == pytest.approx(math.exp(-sum(events) / 3))
    )


def test_lines_are_sentences(model):
    both, *each = model.score(["Dogs bark\n\nTea milk zzz", "Dogs bark", "Tea milk zzz"])
    assert both["logprob"] == pytest.approx(sum(one["logprob"] for one in each))
    assert (both["unknown"], len(both["ends"])) == (1, 2)


def test_generate_equals_a_loop_and_a_padded_batch(folder):
    tokenizer, network = (
        AutoTokenizer.from_pretrained(folder),
        AutoModelForCausalLM.from_pretrained(folder),
    )
    texts = ["Dogs cats bark nap", "King"]
    batch = network.generate(
        **tokenizer(texts, padding=True, return_tensors="pt"), max_new_tokens=4
    )
    for text, row in zip(texts, batch.tolist(), strict=True):
        ids = tokenizer(text)["input_ids"]
        for _ in range(4):
            ids += (
                []
                if ids[-1] == END
                else [network(torch.tensor([ids])).logits[0, -1].argmax().item()]
            )
        assert [i for i in row if i != START] == ids[1:]
    generated = pipeline("text-generation", model=str(folder))(
        "King", do_sample=False, max_new_tokens=4
    )
    assert generated[0]["generated_text"] == tokenizer.decode(batch[1], skip_special_tokens=True)


def test_the_tokenizer_can_add_the_end(folder):
    tokenizer = AutoTokenizer.from_pretrained(folder, add_eos_token=True)
    assert tokenizer("Dogs")["input_ids"] == [START, tokenizer.word_id("Dogs"), END]


def test_transformers_own_collator_teaches_the_end_too():
    texts = ["a b", "b a a"]
    task = SoulTask.build(texts, dim=8, dropout=0, word_dropout=0, clustering="frequency")
    theirs = DataCollatorForLanguageModeling(task.tokenizer, mlm=False)
    rows = [task.tokenizer(text) for text in texts]
    batches = theirs(rows), task.collator(rows), task.collator(list(task.training_set(texts)))
    *losses, expected = (task.model.train()(**batch).loss.item() for batch in batches)
    assert losses == pytest.approx([expected] * 2)


def test_samples_follow_the_distribution(model):
    drawn = [words[0] for words in model.sample("Dogs", 3000, max_words=1) if words]
    for word, chance in model.next_words("Dogs", 3):
        assert drawn.count(word) / 3000 == pytest.approx(chance, abs=0.03)


def test_rescoring(model):
    texts = ["Dogs tea king", "Dogs cats bark"]
    assert [one["index"] for one in model.rescore(texts)] == [1, 0]
    best = model.rescore(texts, [50, 0], weight=0.5, word_bonus=2)[0]
    assert (best["text"], best["score"]) == (texts[0], pytest.approx(56 + best["logprob"] / 2))


@pytest.mark.parametrize("task_class", [NgramTask, SoulTask])
@pytest.mark.parametrize("rare", ["<unk>", "once{}"])
def test_gibberish_does_not_win_by_being_unknown(task_class, rare):
    """Unknown words are the commonest in these corpora."""
    corpus = [[rare.format(3 * i + k) for k in range(3)] for i in range(300)] + [
        ["we", "saw", "it"]
    ] * 9
    task = task_class.build(
        corpus, min_count=2, **({"order": 3} if task_class is NgramTask else SMALL)
    )
    fluent, gibberish = task.score(["we saw it", "xq zzv kkj"])
    assert (gibberish["unknown"], gibberish["logprob"] < fluent["logprob"]) == (3, True)


def test_the_metric_weighs_events_alike():
    scores = metrics.load("perplexity").compute(predictions=[[math.log(1 / 8)], [0, 0]])
    assert (scores["score"], scores["events"]) == (pytest.approx(2), 3)
    with pytest.raises(ValueError, match="logarithm"):
        metrics.load("perplexity").compute(predictions=[[0.5]])


@settings(max_examples=15)
@given(
    st.sampled_from(["soul", "classes", "softmax"]),
    st.sampled_from([0, 3]),
    st.integers(1, 90),
    st.integers(2, 9),
)
def test_souls_distributions_sum_to_one_and_agree_with_scores(output, mix_order, shortlist, order):
    chosen = {"output": output, "mix_order": mix_order, "shortlist": shortlist, "order": order}
    task = SoulTask.build(PATTERNS, **{**SMALL, **chosen}, classes=2)
    for parameter in task.model.output.parameters():
        torch.nn.init.normal_(parameter)
    sentences = [["the", "noun3", "new", "it"] * 3, ["verb7"]]
    ids = torch.from_numpy(task.tokenizer.stream(sentences).ids)
    with torch.no_grad():
        logits = task.model.eval()(ids[None]).logits[0]
    torch.testing.assert_close(logits.exp().sum(dim=1), torch.ones(len(ids)))
    places = (ids[1:] != START).nonzero()[:, 0]
    np.testing.assert_allclose(
        logits[places, ids[places + 1]], task.predict(sentences).logprobs, atol=1e-4
    )


@settings(max_examples=15)
@given(st.integers(4, 3000), st.integers(0, 9), st.booleans())
def test_every_word_finds_a_place_in_the_tree(words, classes, alike):
    config = SoulTask.config_class(vocab_size=words, classes=classes)
    choose_sizes(config)
    vectors = np.random.default_rng(words).normal(size=(words, 4)) * (not alike)
    parents = grow_tree(config, np.arange(words, 0, -1), vectors.astype(np.float32))
    assert np.flatnonzero(parents[:words] < 0).tolist() == [START]
    assert np.bincount(parents[parents >= 0])[:-1].max(initial=0) <= 8 * 80


@pytest.mark.parametrize("trainer", ["ours", "plain", "cuda"])
def test_the_stages_run_by_themselves(tmp_path, trainer):
    if trainer == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    corpus = SpooledCorpus(PATTERNS * 5)
    task = SoulTask.build(corpus, **SMALL, shortlist=5, classes=2, shortlist_epochs=10, mix_order=0)
    if trainer == "plain":
        arguments = TrainingArguments(
            tmp_path, use_cpu=True, num_train_epochs=20, learning_rate=0.01
        )
        Trainer(task.model, arguments, task.collator, task.training_set(corpus)).train()
    else:
        options = {"device": torch.device("cuda" if trainer == "cuda" else "cpu"), "seed": 0}
        chosen = TrainingSettings(epochs=20, batch_words=100, evaluations=1)
        train(task, corpus, corpus, chosen, tmp_path, report=ProgressReport(quiet=True), **options)
    tops = task.model.output.index().paths[:, 0]
    nouns, verbs = (
        {tops[task.tokenizer.word_id(f"{kind}{i}")] for i in range(40)} for kind in ("noun", "verb")
    )
    assert len(nouns) == len(verbs) == 1
    assert nouns != verbs
    # Only the choice of one sentence in 80 is left, among four events.
    assert task.evaluate(corpus)["score"] < 1.25 * 80**0.25


def test_the_first_stage_has_only_the_short_list_as_output():
    task = SoulTask.build(PATTERNS, **SMALL, shortlist=5, classes=2)
    task.model.train()(**task.collator(list(task.training_set(PATTERNS[:9])))).loss.backward()
    assert task.model.output.bias.grad.count_nonzero() == 5


def test_the_mixture_is_fitted_and_saved(tmp_path):
    task, dev = SoulTask.build(PATTERNS, **SMALL), ["the noun1 it", "we verb2 it", "sleeps we"]
    task.calibrate(dev)
    task.save_pretrained(tmp_path)
    saved = SoulTask.from_pretrained(tmp_path)
    best, weight = saved.evaluate(dev)["score"], saved.model.config.mix_weight
    for saved.model.config.mix_weight in (weight - 0.03, weight + 0.03, 1, 0):
        assert saved.evaluate(dev)["score"] > best
    assert saved.evaluate(dev)["score"] == saved.evaluate(dev)["network_score"]


def test_row_steps_equal_rmsprop_over_whole_rows():
    task = SoulTask.build(
        PATTERNS, **SMALL, clustering="frequency", shortlist=5, dropout=0, word_dropout=0
    )
    squares, table = 0, task.model.output.weight
    with optimizing("adamw", task.model.train(), lr=0.01, weight_decay=0) as optimizer:
        for step, feature in enumerate(list(task.training_set(PATTERNS))[::4], start=1):
            dense = copy.deepcopy(task.model)
            dense.output.sparse = False
            for network in (dense, task.model):
                network(**task.collator([feature])).loss.backward()
            gradient = dense.output.weight.grad
            squares = 0.999 * squares + 0.001 * gradient.square().mean(dim=1, keepdim=True)
            wanted = table - 0.01 * gradient / ((squares / (1 - 0.999**step)).sqrt() + 1e-8)
            optimizer.step()
            optimizer.zero_grad()
            torch.testing.assert_close(table, wanted, atol=1e-4, rtol=1e-3)
    task.model(**task.collator([feature])).loss.backward()
    assert not table.grad.is_sparse


@pytest.mark.parametrize("task_class", [NgramTask, SoulTask])
def test_a_corpus_with_no_words_is_refused(task_class):
    with pytest.raises(InputError, match="lower min_count"):
        task_class.build(["a b"], min_count=2)
