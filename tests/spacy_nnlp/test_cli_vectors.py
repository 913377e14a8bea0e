import json

import numpy as np
import pytest
import spacy
from gensim.models import KeyedVectors

from hf_models.training import vectors
from hf_models.training.progress import ProgressReport

PAIRS = "king,queen,9\nking,tea,1\ncats,dogs,8\nnap,rome,0\nking,zzz,5\n"


@pytest.fixture
def train(nnlp, topic_file, tmp_path):
    def run(name, *options, kind="word2vec", corpus=topic_file):
        return nnlp("train", kind, corpus, "--output", tmp_path / name, "--set=epochs=4", *options)

    return run


@pytest.fixture
def weights(tmp_path):
    return lambda name: (tmp_path / name / "nnlp_vectors" / "model.safetensors").read_bytes()


def test_a_seed_repeats_a_run_and_progress_shows(train, weights, tmp_path):
    (tmp_path / "dev.csv").write_text(PAIRS)
    result = train("a", "--set=threads=1", "--dev", tmp_path / "dev.csv")
    train("b", "--set=threads=1")
    train("c", "--seed=1")
    assert weights("a") == weights("b") != weights("c")
    _, header, *rows = map(str.split, result.stderr.splitlines())
    assert header[:5] == ["epoch", "seconds", "loss", "words/s", "score"]
    assert float(rows[3][2]) < float(rows[0][2])
    assert result.stdout == ""


@pytest.mark.parametrize("kind", ["word2vec", "doc2vec"])
def test_an_interrupted_run_resumes(train, weights, monkeypatch, assert_refused, kind):
    def interrupt(self, place, *_):
        if place["epoch"] == "3/4":
            raise KeyboardInterrupt

    train("whole", kind=kind)
    monkeypatch.setattr(vectors, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
    with monkeypatch.context() as patch:
        patch.setattr(ProgressReport, "add_row", interrupt)
        assert train("cut", kind=kind).exit_code != 0
    assert_refused(train("cut", kind=kind), "--resume")
    assert "2/4" not in train("cut", "--resume", kind=kind).stderr
    assert weights("cut") == weights("whole")


def test_neighbours_and_analogy(nnlp, trained_vectors):
    lines = nnlp("neighbours", trained_vectors, "King", "tea", "--count=4").stdout.splitlines()
    assert {line.split("\t")[1] for line in lines[:4]} == {"queen", "man", "woman", "crown"}
    assert len(lines) == 8
    found = json.loads(nnlp("analogy", trained_vectors, "man", "tea", "king", "--json").stdout)
    assert next(iter(found["man tea king"])) in ("café", "coffee", "milk", "sugar")


def test_evaluate_tells_the_files_apart(nnlp, trained_vectors, tmp_path):
    def scores(text, *options):
        (tmp_path / "file").write_text(text)
        return nnlp("evaluate", trained_vectors, tmp_path / "file", *options).stdout

    assert scores(PAIRS).split()[-6:] == ["Pairs", "4", "Skipped:", "unknown", "words", "1"]
    assert scores("man king tea milk\n").startswith("Accuracy")
    sentences = "Dogs bark.,Cats nap.,4\nA king.,Some tea.,0\nNo idea.,In Rome.,1\n"
    sif, mean = (json.loads(scores(sentences, "--json", f"--pooling={p}")) for p in ("sif", "mean"))
    assert (sif["pairs"], sif["score"]) == (3, sif["pearson"])
    assert 80 < mean["score"] != sif["score"]


def test_apply_prints_vectors_alone_or_beside_tags(nnlp, trained_vectors, trained, tmp_path):
    (tmp_path / "in.txt").write_text("Dogs bark.\n\n")
    nlp = spacy.load(trained_vectors)
    wanted = [nlp("Dogs bark.").vector, np.zeros(16)]
    lines = nnlp("apply", trained_vectors, tmp_path / "in.txt").stdout.splitlines()
    np.testing.assert_array_equal(np.loadtxt(lines, np.float32), wanted)
    nlp.add_pipe("nnlp_tagger").from_pretrained(trained / "nnlp_tagger")
    nlp.to_disk(tmp_path / "both")
    lines = nnlp("apply", tmp_path / "both", tmp_path / "in.txt", "--format=jsonl").stdout
    first = json.loads(lines.splitlines()[0])
    np.testing.assert_array_equal(np.float32(first["vector"]), wanted[0])
    assert len(first["words"]) == 3


@pytest.mark.parametrize("form", ["text", "binary"])
def test_export_and_import(nnlp, trained_vectors, topic_file, tmp_path, form):
    path, nlp = tmp_path / "out.gz", spacy.load(trained_vectors)
    nnlp("export", trained_vectors, f"--to=word2vec-{form}", "--output", path)
    theirs = KeyedVectors.load_word2vec_format(path, binary=form == "binary")
    np.testing.assert_array_equal(theirs["café"], nlp("café")[0].vector)
    nnlp("import", path, "--output", tmp_path / "back", "--corpus", topic_file, "--lang=en")
    np.testing.assert_allclose(
        spacy.load(tmp_path / "back")("King's tea").vector, nlp("King's tea").vector
    )


def test_a_tagger_that_starts_from_vectors_is_scored(
    nnlp, train_on_sample, trained_vectors, write_conllu
):
    model = train_on_sample(
        "tagger", "conllu", "--set=epochs=1", f"--set=vectors={trained_vectors}"
    )
    assert (
        json.loads(nnlp("evaluate", model, write_conllu(["1 puppy NOUN"]), "--json").stdout)[
            "words"
        ]
        == 1
    )


def test_a_corpus_on_standard_input(python, topic_texts, tmp_path):
    command = ["-m", "spacy_nnlp", "train", "word2vec", "-", "--output", tmp_path / "v"]
    python(*command, input="\n".join(topic_texts[:50]), encoding="utf-8")
    assert spacy.load(tmp_path / "v")("tea").has_vector


def test_bad_input(nnlp, train, trained_vectors, trained, assert_refused, tmp_path):
    small, model = tmp_path / "small.txt", trained_vectors
    small.write_text("a 1 2\nb 3\n")
    assert_refused(train("x", corpus=small), "lower min_count")
    assert_refused(train("x", "--set=hidden_size=3"), "Unknown setting 'hidden_size'")
    assert_refused(train("x", tmp_path / "absent"), "Cannot read")
    assert_refused(nnlp("import", small, "--output", tmp_path / "x"), "small.txt, line 2")
    assert_refused(nnlp("export", model, "--to=word2vec-text", "--output", small), "--overwrite")
    assert_refused(nnlp("neighbours", model, "king", "zzz"), "'zzz' has no vector")
    assert_refused(nnlp("neighbours", trained, "king"), "has no word vectors")
    assert_refused(nnlp("apply", model, small, "--format=conllu"), "gives no tags")
    assert_refused(nnlp("apply", model, small, "--pooling=paragraph"), "choose sif or mean")
    small.write_text("a b 1\n")
    assert_refused(nnlp("evaluate", model, small), "has a word with no vector")
    assert list(tmp_path.iterdir()) == [small]
