import json

import pytest
import spacy

from hf_models.training.progress import ProgressReport

MOSES = (
    "0 ||| Dogs tea ||| TM0= -1 ||| -1\n"
    "0 ||| Dogs cats ||| TM0= -2 ||| -2 ||| 0-0\r\n\n1 |||  ||| ||| 0\n"
)


@pytest.fixture
def on_text(nnlp, trained_ngram, tmp_path):
    def run(command, text, *options, model=trained_ngram):
        (tmp_path / "in").write_bytes(text.encode())
        return nnlp(command, model, tmp_path / "in", *options)

    return run


def test_apply_gives_a_line_for_each_line_with_or_without_docs(on_text, trained_ngram, tmp_path):
    text, nlp = "Dogs bark\n\nzzz\tqq\n", spacy.load(trained_ngram)
    rows = [line.split("\t", 3) for line in on_text("apply", text).stdout.splitlines()]
    assert [row[2:] for row in rows] == [["0", "Dogs bark"], ["0", ""], ["2", "zzz\tqq"]]
    assert float(rows[0][0]) == pytest.approx(nlp("Dogs bark")._.logprob, abs=1e-4)
    assert float(rows[0][1]) < float(rows[2][1])
    nlp.add_pipe("sentencizer", first=True)
    nlp.to_disk(tmp_path / "more")
    direct = on_text("apply", text, "--format=jsonl").stdout
    assert on_text("apply", text, "--format=jsonl", model=tmp_path / "more").stdout == direct
    assert json.loads(direct.splitlines()[0])["words"] == ["Dogs", "bark"]


def test_evaluate(on_text, trained_soul):
    scores = json.loads(
        on_text("evaluate", "Dogs bark\n\nzzz", "--json", model=trained_soul).stdout
    )
    assert (scores["events"], scores["unknown"]) == (5, 1)
    assert scores["network_score"] != scores["score"]
    assert on_text("evaluate", "Dogs bark").stdout.startswith("Perplexity")


def test_impossible_text_is_valid_json(on_text, train_on_topics, dev_file):
    model = train_on_topics("ngram", "--set=smoothing=none", "--dev", dev_file)
    assert (
        json.loads(on_text("apply", "Dogs tea", "--format=jsonl", model=model).stdout)["logprob"]
        is None
    )


def test_next_and_sample(nnlp, trained_ngram):
    words = [
        line.split("\t")[0]
        for line in nnlp("next", trained_ngram, "King", "--count=5").stdout.splitlines()
    ]
    assert set(words) == {"king", "queen", "man", "woman", "crown"}
    first, again, other = (
        nnlp("sample", trained_ngram, "Tea", "--count=3", f"--seed={s}").stdout for s in (1, 1, 2)
    )
    assert first == again != other
    assert [line.split()[0] for line in first.splitlines()] == ["Tea"] * 3


def test_rescore_moses(on_text):
    rows = [
        line.split(" ||| ") for line in on_text("rescore", MOSES, "--weight=2").stdout.splitlines()
    ]
    assert [row[:2] for row in rows] == [["0", "Dogs cats"], ["0", "Dogs tea"], ["1", ""]]
    *features, logprob = rows[0][2].split()
    assert (features, rows[0][4]) == (["TM0=", "-2", "NNLP0="], "0-0")
    assert float(rows[0][3]) == pytest.approx(-2 + 2 * float(logprob))
    assert on_text("rescore", MOSES, "--best", "--weight=0").stdout == "Dogs tea\n\n"


def test_rescore_jsonl(on_text):
    whole = {"source": "x", "hypotheses": ["Dogs tea", {"text": "Dogs cats", "score": -1, "n": 2}]}
    found = json.loads(on_text("rescore", json.dumps(whole)).stdout)
    best = found["hypotheses"][0]
    assert (found["source"], best["n"], best["original_score"]) == ("x", 2, -1)
    lines = (
        '{"id": 1, "text": "Dogs tea"}\n{"id": 1, "text": "Dogs cats"}\n{"id": 2, "text": "King"}'
    )
    assert on_text("rescore", lines, "--best").stdout == "Dogs cats\nKing\n"


def test_export_and_import(nnlp, on_text, trained_ngram, tmp_path):
    nnlp("export", trained_ngram, "--to=arpa", "--output", tmp_path / "lm.gz")
    nnlp("import", tmp_path / "lm.gz", "--output", tmp_path / "back", "--lang=en")
    text = "Dogs don't bark\n"
    assert on_text("apply", text, model=tmp_path / "back").stdout == on_text("apply", text).stdout


@pytest.mark.parametrize("share", [0.15, 0.7], ids=["first stage", "second stage"])
def test_soul_resumes(nnlp, topic_file, tmp_path, monkeypatch, share):
    def train(name, *options):
        sets = [
            f"--set={s}"
            for s in ("dim=8", "hidden_size=8", "epochs=3", "shortlist=9", "evaluations=10")
        ]
        nnlp("train", "soul", topic_file, "--output", tmp_path / name, *sets, *options)
        return [path.read_bytes() for path in tmp_path.glob(f"{name}/nnlp_lm/*.safetensors")]

    def interrupt(self, done, total):
        if done > share * total:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(ProgressReport, "advance", interrupt)
        assert not train("cut")
    assert train("cut", "--resume") == train("whole") != []


def test_inspect(nnlp, root, tmp_path):
    (tmp_path / "$a$.txt").write_text("a b a b.\n\nb a\n")
    result = nnlp("inspect", tmp_path / "$a$.txt", "--json", "--plot", tmp_path / "zipf.svg")
    figures = json.loads(result.stdout)
    assert [figures[name] for name in ("sentences", "words", "vocabulary", "tags")] == [2, 6, 3, {}]
    assert [list(row.values())[:3] for row in figures["ngrams"].values()] == [
        [6, 3, 1],
        [4, 3, 2],
        [2, 2, 2],
        [1, 1, 1],
        [0, 0, 0],
    ]
    assert "$a$.txt" in (tmp_path / "zipf.svg").read_text()
    assert "NOUN" in nnlp("inspect", root / "sample" / "dev.conllu").stdout
    assert (
        "PER"
        in json.loads(nnlp("inspect", root / "sample" / "dev.iob2", "--json").stdout)["tags"][
            "entities"
        ]
    )


def test_bad_input(nnlp, on_text, trained_soul, trained_vectors, assert_refused, tmp_path):
    assert_refused(on_text("evaluate", "\n"), "has no words")
    assert_refused(nnlp("inspect", tmp_path / "in"), "has no words")
    assert_refused(on_text("rescore", "0 ||| text\n"), "line 1: this is no hypothesis")
    assert "line 5: the id 0 comes again" in on_text("rescore", MOSES + MOSES).stderr
    assert_refused(nnlp("next", trained_vectors), "has no language model")
    assert_refused(nnlp("sample", trained_soul, "--temperature=0"), "must be above 0")
    assert_refused(
        nnlp("export", trained_soul, "--to=arpa", "--output", tmp_path / "x"), "only `ngram`"
    )
    assert_refused(
        nnlp("train", "ngram", tmp_path / "in", "--output=x", "--set=epochs=1"), "leave out epochs"
    )
