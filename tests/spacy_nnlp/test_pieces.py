import json
import pickle

import pytest
import spacy
from spacy.cli.train import train
from spacy.training import Example
from transformers import AutoTokenizer

TEXTS = ["Dogs  bark,\tcats nap.", "", "\n\n", " <s>é🙂 ", "tea"]


def pieces_of(docs):
    return [[doc._.pieces, [token._.pieces for token in doc]] for doc in docs]


def test_pieces_go_to_the_tokens_that_they_overlap():
    nlp = spacy.blank("en")
    nlp.add_pipe("nnlp_pieces", config={"kind": "bpe"})
    nlp.initialize(lambda: [Example.from_dict(nlp.make_doc("I cannot go ."), {})] * 2)
    assert [(token.text, token._.pieces) for token in nlp("I cannot  go é. ")] == [
        ("I", ["▁I"]),
        ("can", ["▁cannot"]),
        ("not", ["▁cannot"]),
        (" ", ["▁"]),
        ("go", ["▁go"]),
        ("é", ["▁", "<0xC3>", "<0xA9>"]),
        (".", [".", "▁"]),
    ]


def test_every_interface_agrees(trained_pieces, nnlp, tmp_path):
    nlp = spacy.load(trained_pieces)
    tokenizer = AutoTokenizer.from_pretrained(trained_pieces / "nnlp_pieces")
    assert [doc._.pieces for doc in nlp.pipe(TEXTS)] == list(map(tokenizer.tokenize, TEXTS))
    lines = [text for text in TEXTS if "\n" not in text]
    (tmp_path / "in.txt").write_text("\n".join(lines), encoding="utf-8")
    printed = nnlp("apply", trained_pieces, tmp_path / "in.txt").stdout.splitlines()
    assert [line.split() for line in printed] == list(map(tokenizer.tokenize, lines))


def test_copies_equal_the_original(trained_pieces):
    nlp, taken = spacy.load(trained_pieces), spacy.blank("en")
    taken.add_pipe("nnlp_pieces").from_pretrained(trained_pieces / "nnlp_pieces")
    from_bytes = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    for copy in (taken, from_bytes, pickle.loads(pickle.dumps(nlp))):
        assert pieces_of(copy.pipe(TEXTS)) == pieces_of(map(nlp, TEXTS))


def test_n_best(trained_pieces, train_on_topics, nnlp, assert_refused, tmp_path):
    (tmp_path / "in.txt").write_text("tea")
    arguments = [tmp_path / "in.txt", "--n-best=2"]
    found = json.loads(nnlp("apply", trained_pieces, *arguments, "--format=jsonl").stdout)
    best, second = found["alternatives"]
    assert best["pieces"] == found["pieces"] == ["▁tea"]
    assert second["logprob"] < best["logprob"] < found["logprob"]
    assert nnlp("apply", trained_pieces, *arguments).stdout.split()[1] == "▁tea"
    assert_refused(nnlp("apply", train_on_topics("bpe"), *arguments), "one way")


def test_evaluate(trained_pieces, nnlp, tmp_path):
    (tmp_path / "a.txt").write_text("tea milk é\n", encoding="utf-8")
    (tmp_path / "b.txt").write_text("tea king queen\n")
    files = tmp_path / "a.txt", "--target", tmp_path / "b.txt"
    scores = json.loads(nnlp("evaluate", trained_pieces, *files, "--json").stdout)
    assert scores == pytest.approx(
        {"score": 4 / 3, "words": 3, "pieces": 4, "bytes": 0, "shared_pieces": 1, "shared": 200 / 7}
    )


def test_beside_a_tagger(trained, trained_pieces, dev_file, nnlp, tmp_path):
    nlp = spacy.load(trained)
    nlp.add_pipe("nnlp_pieces", source=spacy.load(trained_pieces))
    nlp.to_disk(tmp_path)
    first = json.loads(nnlp("apply", tmp_path, dev_file, "--format=jsonl").stdout.splitlines()[0])
    assert {"words", "pieces"} <= first.keys()
    assert "UPOS" in nnlp("evaluate", tmp_path, dev_file).stdout


def test_spacy_train_learns_what_the_command_does(root, topic_file, trained_pieces, tmp_path):
    paths = {"paths.train": str(topic_file), "paths.dev": str(topic_file)}
    train(root / "configs" / "pieces.cfg", tmp_path, overrides=paths)
    learnt, expected = (
        (folder / "nnlp_pieces" / "tokenizer.json").read_bytes()
        for folder in (tmp_path / "model-best", trained_pieces)
    )
    assert learnt == expected
