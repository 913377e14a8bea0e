import gzip
import json

import pytest
import spacy
from spacy.training import Example

from hf_models import metrics

HYPOTHESES = ["the cat sat on a mat", "", "dogs\tbark at\u2028night\x0b\x85 and\rday", "a b c d"]
REFERENCES = ["the cat sat on the mat", "not empty", "dogs bark at night and day", "a b c d"]


@pytest.fixture
def write(tmp_path):
    def write(name, lines, start="", end="\n", last="\n"):
        data = (start + end.join(lines) + last).encode()
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return tmp_path / name

    return write


def test_the_table_equals_the_modules(nnlp, write):
    files = write("h", HYPOTHESES), write("r", REFERENCES), write("r2", REFERENCES[::-1])
    table = json.loads(nnlp("metrics", *files, "--json").stdout)
    references = list(zip(REFERENCES, REFERENCES[::-1], strict=True))
    for name in ("bleu", "chrf", "rouge", "wer", "meteor"):
        scores = metrics.load(name).compute(predictions=HYPOTHESES, references=references)
        assert scores.items() <= table[name].items()
    assert all(row["low"] <= row["score"] <= row["high"] for row in table.values())
    lines = nnlp("metrics", *files).stdout.splitlines()
    assert lines[3].split()[:2] == ["chrF3", f"{table['chrf3']['score']:.2f}"]


@pytest.mark.parametrize(
    "form", [{"start": "\ufeff"}, {"end": "\r\n"}, {"last": ""}, {"last": "\n\n \n"}]
)
def test_files_as_people_save_them(nnlp, write, form):
    reference = write("r", REFERENCES)
    clean = nnlp("metrics", write("h", HYPOTHESES), reference).stdout
    assert nnlp("metrics", write("h.gz", HYPOTHESES, **form), reference).stdout == clean


def test_lines_that_are_blank_everywhere_are_reported(nnlp, write):
    clean = nnlp("metrics", write("h", HYPOTHESES), write("r", REFERENCES)).stdout
    spaced = nnlp("metrics", write("h", ["", *HYPOTHESES]), write("r", [" ", *REFERENCES]))
    assert spaced.stdout == clean
    assert "not scored: 1" in spaced.stderr


def test_two_systems_are_compared(nnlp, write):
    good, bad = write("good", REFERENCES * 10), write("bad", HYPOTHESES * 10)
    table = json.loads(nnlp("metrics", good, good, "--compare", bad, "--json").stdout)
    assert table["bleu"]["baseline"]["score"] < table["bleu"]["score"]
    assert all(row["p_value"] < 0.01 for row in table.values())
    same = nnlp("metrics", bad, good, "--compare", bad).stdout.splitlines()[1:]
    assert {line.split()[9] for line in same} == {"1"}


def test_bad_input(nnlp, write, assert_refused):
    good = write("r", REFERENCES)
    assert_refused(nnlp("metrics", write("h", HYPOTHESES[:3]), good), f"3 lines and {good} has 4")
    assert_refused(nnlp("metrics", write("h", []), write("e", [])), "no text")
    assert_refused(nnlp("metrics", "-", "-"), "only once")
    assert_refused(nnlp("metrics", good, good, "--tokenize=flores200"), "Unknown tokenizer")


def test_the_spacy_scorer():
    nlp, examples = spacy.blank("en"), []
    for texts in [*zip(HYPOTHESES, REFERENCES, strict=True), ("no reference", None)]:
        docs = nlp("source"), nlp("source")
        for doc, text in zip(docs, texts, strict=True):
            doc.user_data["._.", "summary", None, None] = text
        examples.append(Example(*docs))
    scorer = spacy.registry.get("scorers", "nnlp.TextScorer.v1")(["rouge"], "summary")
    expected = metrics.load("rouge").compute(predictions=HYPOTHESES, references=REFERENCES)
    assert scorer(examples) == {"rouge": expected["score"] / 100}
    assert scorer([]) == {"rouge": None}
