"""The commands on a pipeline of several components."""

import json

import pytest
import spacy


@pytest.fixture(scope="module")
def combined(trained, trained_ngram, trained_textcat, trained_pieces, tmp_path_factory):
    nlp, folder = spacy.load(trained), tmp_path_factory.mktemp("combined")
    nlp.add_pipe("nnlp_lm").from_pretrained(trained_ngram)
    nlp.add_pipe("nnlp_textcat").from_pretrained(trained_textcat)
    nlp.add_pipe("nnlp_pieces").from_pretrained(trained_pieces)
    nlp.to_disk(folder)
    return folder


def test_one_component_acts_as_if_alone(combined, trained_ngram, nnlp, topic_file, assert_refused):
    for command in ("apply", "evaluate"):
        chosen = nnlp(command, combined, topic_file, "--component=nnlp_lm")
        assert chosen.stdout == nnlp(command, trained_ngram, topic_file).stdout
    assert_refused(nnlp("apply", combined, "--component=lm"), "choose from nnlp_tagger, nnlp_lm")


def test_evaluate_says_which_it_scores(combined, nnlp, dev_file, head_files):
    assert "Scoring nnlp_tagger" in nnlp("evaluate", combined, dev_file).stderr
    assert "Scoring nnlp_textcat" in nnlp("evaluate", combined, head_files["textcat"]).stderr


def test_json_has_all_their_results_and_keeps_other_fields(combined, nnlp, tmp_path):
    given = {"ID": 2**70, "Text": "Tea", "labels": ["a"], "entities": [[0, 3, "X"]]}
    (tmp_path / "in.jsonl").write_text(json.dumps(given))
    found = json.loads(nnlp("apply", combined, tmp_path / "in.jsonl", "--format=jsonl").stdout)
    assert (found["ID"], found["labels"], found["text"]) == (2**70, ["a"], "Tea")
    assert {"words", "perplexity", "cats", "pieces"} < found.keys()
    assert "entities" not in found


def test_text_is_the_classifier_s_beside_subwords(trained_textcat, trained_pieces, nnlp, tmp_path):
    nlp = spacy.load(trained_textcat)
    nlp.add_pipe("nnlp_pieces").from_pretrained(trained_pieces)
    nlp.to_disk(tmp_path)
    (tmp_path / "in").write_text("tea milk\n")
    assert nnlp("apply", tmp_path, tmp_path / "in").stdout.startswith("café\t")


@pytest.mark.parametrize("content", [b"tea\rmilk\r\nking\n", b"tea\rking\r"])
def test_scores_stay_in_line_with_their_file(content, trained_ngram, nnlp, tmp_path):
    (tmp_path / "in").write_bytes(content)
    assert nnlp("apply", trained_ngram, tmp_path / "in").stdout.count("\n") == 2


def test_spacy_s_own_components_still_run_before_the_chosen_one(trained_ngram, nnlp, tmp_path):
    nlp = spacy.load(trained_ngram)
    nlp.add_pipe("sentencizer", first=True)
    nlp.to_disk(tmp_path)
    (tmp_path / "in").write_text("Tea. King.")
    printed = nnlp("apply", tmp_path, tmp_path / "in", "--component=nnlp_lm").stdout
    assert printed.startswith(f"{nlp('Tea. King.')._.logprob:.4f}")


def test_a_damaged_bare_folder_is_refused(nnlp, assert_refused, tmp_path):
    (tmp_path / "tokenizer.json").write_text("{")
    assert_refused(nnlp("apply", tmp_path), "Copy it again")
