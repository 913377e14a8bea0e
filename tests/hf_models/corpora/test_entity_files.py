import gzip
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_models import InputError, NerTask

CLEAN = "Ann\tB-PER\nLee\tI-PER\n,\tO\n\n#\tO\n#oslo\tB-LOC\n"
EXPECTED = [
    {"words": ["Ann", "Lee", ","], "ner": ["B-PER", "I-PER", "O"]},
    {"words": ["#", "#oslo"], "ner": ["O", "B-LOC"]},
]
FORMS = {
    "tabs": CLEAN,
    "spaces": CLEAN.replace("\t", "  "),
    "mixed": CLEAN.replace("\t", " ", 2),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n").rstrip(),
    "break with a tab": "\n" + CLEAN.replace("\n\n", "\n\t\n \n"),
    "joined with cat": CLEAN.replace("\n\n", "\n\n\ufeff"),
    "trailing cells": CLEAN.replace("\n", "\t\t\n"),
    "lower case": CLEAN.replace("\tB-", "\tb-").replace("\tO", "\to"),
    "comments": "# id = 1\n# text = O O O\n" + CLEAN,
    "title and header": "My corpus\n\nWord\tNER tag\n" + CLEAN,
    "semicolons": "token;label\n" + CLEAN.replace("\t", ";").replace("\n\n", "\n;\n"),
    "all quoted": re.sub(r"[^\t\n]+", r'"\g<0>"', CLEAN),
    "commas": CLEAN.replace(",", '","').replace("\t", ","),
    "CoNLL-2003": "-DOCSTART- -X- -X- O\n\n# text = O Ann\n" + CLEAN.replace("\t", " NNP B-NP "),
    "sentence ids": "s1\tAnn\tB-PER\ns1\tLee\tI-PER\ns1\t,\tO\ns2\t#\tO\ns2\t#oslo\tB-LOC",
    "pandas": ',sentence_id,words,labels\n0,7,Ann,B-PER\n1,7,Lee,I-PER\n2,7,",",O\n3,8,#,O\n'
    "4,8,#oslo,B-LOC",
    "Kaggle": 'Sentence #,Word,POS,Tag\nSentence: 1,Ann,N,B-PER\n,Lee,N,I-PER\n,",",P,O\n'
    "Sentence: 2,#,P,O\n,#oslo,N,B-LOC",
    "nested": CLEAN.replace("R\n", "R\tB-ORG\n").replace("O\n", "O\tO\n").replace("C\n", "C\tO\n"),
    "Universal NER": "# text = Ann Lee,\n1\tAnn\tB-PER\tB-PER#O\ts\n2\tLee\tI-PER\t-\t-\n"
    "3\t,\tO\tO#O\ts\n\n# id = 2\n1\t#\tO\t-\t-\n2\t#oslo\tB-LOC\tB-GPE\ts\n",
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")

    def run(content, name="corpus.conll"):
        if isinstance(content, list):
            content, name = "\n".join(map(json.dumps, content)), "corpus.JSONL.gz"
        data = content.encode()
        (folder / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return NerTask.read(folder / name)

    return run


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_columns_reads_alike(read, form):
    assert read(FORMS[form]) == EXPECTED


def test_odd_words_and_unknown_tags(read):
    (sentence,) = read("1\tO\n20 000\t_\n\ufeff\t-\nO\tU-creative-work\n\u00a0\tO\n")
    assert sentence["words"] == ["1", "20 000", "\ufeff", "O", "\u00a0"]
    assert sentence["ner"] == ["O", None, None, "S-creative-work", "O"]


@pytest.mark.parametrize("row", ["w\t{}\tB-NESTED\n", "w NN B-NP {}\n"])
def test_a_column_that_is_mostly_unknown_is_still_the_one(read, row):
    tags = ["_"] * 900 + ["B-X"]
    assert read("".join(map(row.format, tags)))[0]["ner"] == [None] * 900 + ["B-X"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a\tO\nb\tPER\n", "line 2: 'PER' is not an entity tag"),
        ("a\tO\n#b\n", "line 2: column 2 has no tag"),
        ("a\tO\n\tO\n", "line 2: column 1 has no word"),
        ("a\tO\nNew York B-LOC\nb\tO\n", "line 2: 'York' is not an entity tag"),
        ("Just some prose.\n", "no column of entity tags"),
        ("", "no column of entity tags"),
        ([{"text": "a"}], 'line 1: there is no list of "entities"'),
        ([{"entities": []}], 'line 1: there is no "text"'),
        ([{"text": "a", "entities": [[0, 2, "X"]]}], "marks nothing in a text of 1"),
        ([{"text": "a", "entities": [[0, "X"]]}], "cannot read the entity"),
        ([{"text": "a b", "entities": [[0, 3, "X"], [2, 3, "Y"]]}], "overlap"),
        ([], "has no sentences"),
    ],
)
def test_errors_name_the_line_and_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    "record",
    [
        {"entities": [[0, 7, "PER"]]},
        {"entities": [], "label": [[0, 8, "PER"]]},
        {"spans": [{"start": 0, "end": 7, "label": "PER"}], "answer": "accept"},
        {"Entities": [{"start_offset": 0, "end_offset": 7, "label": "PER"}]},
        {"label": [{"start": 0, "end": 7, "labels": ["PER"]}]},
    ],
)
def test_offsets_as_annotation_tools_write_them(read, record):
    text = "Ann Lee ,"
    assert read([{"text": text, **record}]) == read([[text, {"entities": [[0, 7, "PER"]]}]])
    assert read([{"text": text, **record}]) == EXPECTED[:1]


def test_an_entity_that_ends_inside_a_word_is_unknown_and_counted(read, caplog):
    entities = [[0, 3, "PER"], [8, 12, "ORG"], [21, 25, "LOC"]]
    rejected = {"text": "No", "answer": "reject"}
    assert read([{"text": "Ann met Acmeland.\n\nA Oslo", "entities": entities}, rejected]) == [
        {"words": ["Ann", "met", "Acmeland", "."], "ner": ["B-PER", "O", None, "O"]},
        {"words": ["A", "Oslo"], "ner": ["O", "B-LOC"]},
    ]
    assert "1 of the entities start or end inside a word" in caplog.text
    assert '1 texts whose answer is not "accept"' in caplog.text


@given(
    st.lists(st.sampled_from([*'\t\n ;,"#_O1[]{}:', "B-X", "tag", '"text"', '"ents"'])).map(
        "".join
    ),
    st.sampled_from(["a.conll", "a.jsonl"]),
)
def test_any_text_gives_records_or_a_clear_error(read, content, name):
    try:
        sentences = read(content, name)
    except InputError:
        return
    assert all(0 < len(s["words"]) == len(s["ner"]) for s in sentences)
