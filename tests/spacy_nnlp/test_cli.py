import json
import subprocess
import sys

import pytest
import spacy
from transformers import pipeline

from hf_models import read_conllu
from hf_models.training.progress import ProgressReport


@pytest.fixture
def train(nnlp, dev_file, tmp_path, tiny_options):
    def run(*options, corpus=dev_file, output=tmp_path / "model"):
        quick = ["--set=epochs=4", "--set=batch_words=50", "--set=evaluations=4", *tiny_options]
        return nnlp("train", "tagger", corpus, "--output", output, *quick, *options)

    return run


def weights(folder):
    return (folder / "nnlp_tagger" / "model.safetensors").read_bytes()


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--set=epoch=3", "did you mean 'epochs'"),
        ("--set=epochs", "NAME=VALUE"),
        ("--set=hidden_size=big", "valid integer"),
        ("--lang=klingon", "--lang xx"),
        ("--dev=missing.conllu", "Cannot read missing.conllu"),
    ],
)
def test_bad_options_get_one_line_and_write_nothing(
    train, tmp_path, option, message, assert_refused
):
    assert_refused(train(option), message)
    assert not any(tmp_path.iterdir())


def test_bad_corpora_get_one_line(train, write_conllu, assert_refused):
    assert_refused(train(corpus=write_conllu()), "has no sentences")
    assert_refused(train(corpus=write_conllu(["1 a X", "3 b X"])), "line 2")
    assert_refused(train("--dev", write_conllu(["1 a"])), "none of the labels")


def test_a_model_is_replaced_only_when_asked(train, tmp_path, assert_refused):
    assert train().exit_code == 0
    first = weights(tmp_path / "model")
    assert_refused(train("--seed=1"), "--overwrite")
    assert weights(tmp_path / "model") == first
    assert train("--seed=1", "--overwrite").exit_code == 0
    assert weights(tmp_path / "model") != first
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


@pytest.mark.parametrize("folder", ["model", "model.partial"])
def test_other_folders_are_never_replaced(train, tmp_path, folder, assert_refused):
    (tmp_path / folder).mkdir()
    (tmp_path / folder / "thesis.txt").write_text("mine")
    assert_refused(train("--overwrite"), "choose another --output")
    assert (tmp_path / folder / "thesis.txt").read_text() == "mine"


def test_an_interrupted_run_leaves_no_model_and_resumes(
    train, tmp_path, monkeypatch, assert_refused
):
    def interrupt(self, done, total):
        if done > 0.6 * total:
            raise KeyboardInterrupt

    assert train(output=tmp_path / "whole").exit_code == 0
    with monkeypatch.context() as patch:
        patch.setattr(ProgressReport, "advance", interrupt)
        assert train().exit_code != 0
    assert not (tmp_path / "model").exists()
    assert_refused(train(), "--resume")
    assert_refused(train("--resume", "--seed=5"), "other corpora or settings")
    assert train("--resume").exit_code == 0
    assert weights(tmp_path / "model") == weights(tmp_path / "whole")


def test_the_best_checkpoint_is_kept(train, nnlp, write_conllu, tmp_path):
    """The dev tags contradict the training tags, so training ends worse than it began."""
    corpus = write_conllu(*[["1 a NOUN"]] * 9, ["1 b VERB"])
    dev = write_conllu(["1 b NOUN"], name="dev.conllu")
    options = ["--set=epochs=60", "--set=evaluations=20", "--set=learning_rate=0.02"]
    result = train("--dev", dev, *options, corpus=corpus)
    scores = [float(line.split()[4]) for line in result.stderr.splitlines() if "/60" in line]
    assert (max(scores), scores[-1]) == (100, 0)
    assert json.loads(nnlp("evaluate", tmp_path / "model", dev, "--json").stdout)["score"] == 100


def test_pretokenized_is_remembered(train, tmp_path):
    assert train("--pretokenized", "--lang=en").exit_code == 0
    tag = pipeline("sequence-tagging", model=str(tmp_path / "model" / "nnlp_tagger"))
    assert [word["word"] for word in tag("don't go.")] == ["don't", "go."]
    assert [token.text for token in spacy.load(tmp_path / "model")("don't go.")] == ["don't", "go."]


def test_evaluate(nnlp, trained, dev_file, assert_refused):
    scores = json.loads(nnlp("evaluate", trained, dev_file, "--json").stdout)
    assert scores["upos"] >= scores["score"] > 75
    assert f"{scores['score']:.2f}" in nnlp("evaluate", trained, dev_file).stdout.splitlines()[0]
    assert_refused(nnlp("evaluate", trained / "vocab", dev_file), "not a spaCy pipeline")


def test_apply_formats(nnlp, trained, tmp_path):
    lines = ["The  dog.", "", "# We left"]
    source = tmp_path / "input.txt"
    source.write_text("\r\n".join(lines), encoding="utf-8-sig")
    expected = pipeline("sequence-tagging", model=str(trained / "nnlp_tagger"))(lines)

    records = map(json.loads, nnlp("apply", trained, source, "--format=jsonl").stdout.splitlines())
    assert [(r["text"], r["words"]) for r in records] == list(zip(lines, expected, strict=True))
    assert nnlp("apply", trained, source).stdout.startswith("The\tDET\tDT\tDefinite=Def|")
    (tmp_path / "out").write_text(nnlp("apply", trained, source, "--format=conllu").stdout)
    assert [s["xpos"] for s in read_conllu(tmp_path / "out")] == [
        [word["xpos"] for word in words] for words in expected if words
    ]


def test_apply_to_a_treebank_changes_only_the_tags(nnlp, trained, tmp_path):
    rows = (
        "# id\n1-2\tThedog"
        + "\t_" * 8
        + "\n1\tThe\tthe\t{}\t2\tdet\t_\tA=b\n2\tdog\tdog\t{}\t0\troot\t_\t_\n\n"
    )
    (tmp_path / "in.conllu").write_text(rows.format("_\t_\t_", "X\tX\t_"))
    assert nnlp("apply", trained, tmp_path / "in.conllu", "--format=conllu").stdout == rows.format(
        "DET\tDT\tDefinite=Def|PronType=Art", "NOUN\tNN\tNumber=Sing"
    )


def test_apply_answers_before_the_input_ends(trained):
    command = [sys.executable, "-m", "spacy", "nnlp", "apply", trained]
    with subprocess.Popen(command, stdin=-1, stdout=-1, stderr=-1) as process:
        process.stdin.write(b"The\n")
        process.stdin.flush()
        assert process.stdout.readline().startswith(b"The\tDET")
        rest, errors = process.communicate(b"dog\n\xff\n")
    assert b"dog\t" in rest
    assert errors == b"Error: standard input, line 3: this is not UTF-8 text; save it as UTF-8.\n"
