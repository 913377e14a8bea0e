import numpy as np
import pytest
import torch
from gensim.models import KeyedVectors
from transformers import AutoModel, AutoTokenizer, Trainer, TrainingArguments, pipeline

from hf_models import (
    Doc2VecTask,
    InputError,
    SpooledCorpus,
    Word2VecTask,
    read_benchmark,
    train_vectors,
    write_vectors,
)
from hf_models.kernels.word2vec import OBJECTIVES
from hf_models.training import vectors
from hf_models.training.progress import ProgressReport
from hf_models.training.trainer import train

TEXTS = ["Dogs bark at the King.", "", "zzz qqq", "tea tea milk cofee"]


def build(texts, architecture="skipgram", **settings):
    task_class = Doc2VecTask if architecture in ("dm", "dbow") else Word2VecTask
    return task_class.build(
        texts, architecture=architecture, **{"dim": 16, "sample": 0, **settings}
    )


def trained_on(texts, **settings):
    task = build(texts, **settings)
    train_vectors(task, texts, epochs=5)
    return task


@pytest.fixture
def random_vectors(tmp_path):
    words = [f"w{(i * 37) % 101}" for i in range(60)]
    table = np.random.default_rng(0).normal(0.3, size=(60, 8))
    write_vectors(tmp_path / "v.txt", words, table, binary=False)
    return tmp_path / "v.txt"


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("architecture", ["skipgram", "cbow", "dbow", "dm"])
def test_the_kernel_learns(topic_texts, assert_knows_topics, architecture, objective):
    task = build(topic_texts, architecture, objective=objective)
    losses = train_vectors(task, topic_texts, epochs=5)
    assert losses[-1] < losses[0]
    assert_knows_topics(task)


@pytest.mark.parametrize("objective", ["negative", "hierarchical"])
def test_many_threads_learn_as_well_as_one(
    topic_texts, assert_knows_topics, monkeypatch, objective
):
    monkeypatch.setattr(vectors, "_WORDS_FOR_THREAD", 1)
    corpus = SpooledCorpus(topic_texts * 10)
    tasks = {threads: build(corpus, objective=objective) for threads in (1, 16)}
    one, many = (train_vectors(tasks[n], corpus, epochs=3, threads=n)[-1] for n in tasks)
    assert many == pytest.approx(one, rel=0.03)
    assert_knows_topics(tasks[16])


@pytest.mark.parametrize("settings", [{}, {"architecture": "dm"}, {"max_ngram": 4}])
def test_the_trainer_learns(topic_texts, assert_knows_topics, tmp_path, settings):
    task = build(topic_texts, **settings)
    arguments = TrainingArguments(tmp_path, use_cpu=True, max_steps=80, learning_rate=0.03)
    features = task.training_set(topic_texts)
    trainer = Trainer(
        task.model, arguments, task.collator, features, processing_class=task.tokenizer
    )
    trainer.train()
    trainer.save_model(tmp_path / "model")
    saved = Word2VecTask.from_pretrained(tmp_path / "model")
    assert_knows_topics(saved)
    assert saved.model.component.norm().item() == pytest.approx(1)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_what_the_command_runs_on_a_gpu(topic_texts, assert_knows_topics, tmp_path, device):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    corpus = SpooledCorpus(topic_texts)
    task = build(corpus, "dbow", objective="hierarchical")
    settings = vectors.VectorSettings(epochs=4).for_trainer(task, corpus.words)
    options = {"device": torch.device(device), "seed": 0, "report": ProgressReport(quiet=True)}
    train(task, corpus, None, settings, tmp_path, **options)
    assert_knows_topics(task)
    assert task.embed(["tea"]).any()


def test_a_word_near_the_end_of_a_long_line_is_trained():
    task = trained_on(["cats nap " * 12_490 + "rare dogs " * 10])
    assert np.abs(task.word_vectors(["rare"])).max() > 2 / 16


def test_a_generator_gives_every_epoch_or_an_error(topic_texts):
    corpus = SpooledCorpus(text for text in topic_texts)
    assert len(set(train_vectors(build(corpus), corpus, epochs=5))) == 5
    stream = (text for text in topic_texts)
    with pytest.raises(InputError, match="A generator can be read only once"):
        train_vectors(build(stream), stream, epochs=5)


def test_sif_equals_its_definition(topic_texts):
    texts = topic_texts[:50]
    task = trained_on(texts, min_count=1, sif_smoothing=0.01)
    words = " ".join(texts).lower().split()

    def weighted_mean(text):
        known = [word for word in text.lower().split() if word in words]
        weights = np.array([0.01 / (0.01 + words.count(word) / len(words)) for word in known])
        return (weights[:, None] * task.word_vectors(known)).mean(axis=0)

    first = np.linalg.svd(np.array(list(map(weighted_mean, texts)))).Vh[0]
    mean = weighted_mean("dogs tea tea zzz")
    np.testing.assert_allclose(
        task.embed(["Dogs tea tea zzz"])[0], mean - first * (first @ mean), atol=1e-5
    )
    plain = task.word_vectors(["dogs", "tea"]).mean(axis=0)
    np.testing.assert_allclose(task.embed(["dogs zzz tea"], "mean")[0], plain, atol=1e-6)


@pytest.mark.parametrize("settings", [{}, {"max_ngram": 4}, {"architecture": "dm"}])
def test_the_auto_classes_agree_with_the_pipeline(topic_texts, tmp_path, settings):
    task = trained_on(topic_texts, **settings)
    task.save_pretrained(tmp_path)
    batch = AutoTokenizer.from_pretrained(tmp_path)(TEXTS, padding=True, return_tensors="pt")
    with torch.no_grad():
        output = AutoModel.from_pretrained(tmp_path)(**batch)
    embed = pipeline("sentence-embedding", model=str(tmp_path))
    np.testing.assert_allclose(output.pooler_output, embed(TEXTS), atol=1e-6)
    np.testing.assert_array_equal(embed(TEXTS[0], pooling="mean"), task.embed(TEXTS, "mean")[0])
    np.testing.assert_array_equal(
        output.last_hidden_state[3, :4], task.word_vectors(TEXTS[3].split())
    )
    assert not output.last_hidden_state[1].any()


def test_ngrams_place_a_misspelt_word(topic_texts):
    assert trained_on(topic_texts, max_ngram=4).neighbours("Cofee", 1)[0][0] == "coffee"


@pytest.mark.parametrize("architecture", ["dbow", "dm"])
def test_inference_is_repeatable_and_finds_the_topic(topic_texts, architecture):
    task = trained_on(topic_texts, architecture=architecture)
    before = {name: value.clone() for name, value in task.model.state_dict().items()}
    found = task.embed(TEXTS + topic_texts[:100])
    np.testing.assert_array_equal(found[[0, -1]], task.embed([TEXTS[0], topic_texts[99]]))
    assert not found[1:3].any()
    torch.testing.assert_close(task.model.state_dict(), before, rtol=0, atol=0)
    learnt = torch.nn.functional.normalize(task.model.paragraphs.detach()).numpy()
    nearest = topic_texts[(learnt @ task.embed(["tea milk sugar tea coffee"])[0]).argmax()]
    assert set(nearest.lower().split()) <= {"café", "tea", "coffee", "milk", "sugar"}


def test_texts_find_their_paragraphs_in_any_order(topic_texts):
    task = build(topic_texts[:20], "dbow", min_count=1)
    texts = [topic_texts[7], "tea king", topic_texts[2]]
    assert task.steps(texts).paragraphs.tolist() == [7, -1, 2]


def test_queries_and_scores_equal_gensims(random_vectors, tmp_path):
    ours, theirs = (
        Word2VecTask.from_file(random_vectors),
        KeyedVectors.load_word2vec_format(random_vectors),
    )
    a, b, c, *words = theirs.index_to_key
    assert dict(ours.neighbours(a)) == pytest.approx(dict(theirs.most_similar(a)), abs=1e-5)
    assert dict(ours.analogy(a, b, c)) == pytest.approx(
        dict(theirs.most_similar([b, c], [a])), abs=1e-5
    )
    rows = [f"{a} {b} {word} {ours.analogy(a, b, word)[i % 3][0]}" for i, word in enumerate(words)]
    (tmp_path / "q").write_text("\n".join([": all", *rows, f"{a} {b} {c} zzz"]))
    scores = ours.evaluate(read_benchmark(tmp_path / "q"))
    accuracy = 100 * theirs.evaluate_word_analogies(tmp_path / "q")[0]
    assert scores == {"score": pytest.approx(accuracy), "questions": 57, "skipped": 1}
    (tmp_path / "p").write_text(
        "".join(f"{a}\t{w}\t{i % 7}\n" for i, w in enumerate([*words, "zzz"]))
    )
    pearson, spearman, _ = theirs.evaluate_word_pairs(tmp_path / "p")
    scores = ours.evaluate(read_benchmark(tmp_path / "p"))
    assert (scores["pearson"], scores["score"]) == pytest.approx(
        (100 * pearson[0], 100 * spearman[0]), abs=1e-3
    )


@pytest.mark.parametrize("order", ["frequency", "alphabet", "corpus"])
def test_imported_vectors_get_sound_weights(tmp_path, order):
    words = ["the", *(f"word{i * i % 10_007}" for i in range(5000)), "UUUNKKK"]
    words = {"frequency": words, "alphabet": sorted(words), "corpus": words[::-1]}[order]
    table = np.random.default_rng(0).normal(1, size=(len(words), 50))
    write_vectors(tmp_path / "v.bin", words, table, binary=True)
    corpus = ["The word1 the word2"] if order == "corpus" else None
    task = Word2VecTask.from_file(tmp_path / "v.bin", corpus)
    common, rare = np.linalg.norm(task.embed(["The", f"word{4990**2 % 10_007}"]), axis=1)
    assert 0 < common < rare / 5
    with pytest.raises(InputError, match="no output layer"):
        task.training_set(["the"])


@pytest.mark.parametrize(
    ("texts", "settings", "message"),
    [
        (["", " "], {}, "has no words"),
        (["a b c"], {}, "none occurs min_count=5 times"),
        (["a"] * 5 + ["b"] * 5, {}, "No word was ever seen beside another"),
        (["a b"] * 5, {"max_ngram": 2}, "max_ngram is under min_ngram"),
        ([list(map(str, range(20_001)))], {"objective": "softmax", "min_count": 1}, "up to 20,000"),
    ],
)
def test_what_cannot_be_learnt_is_refused(texts, settings, message):
    with pytest.raises(InputError, match=message):
        trained_on(texts, **settings)


def test_a_run_that_diverges_is_stopped(topic_texts):
    with pytest.raises(InputError, match="lower learning_rate"):
        train_vectors(build(topic_texts), topic_texts, learning_rate=100)
