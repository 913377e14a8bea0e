import bz2
import gzip
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_models import InputError, SpooledCorpus, Word2VecTask
from hf_models.corpora.text import read_passages


def texts_of(corpus):
    texts = [[]]
    for number in corpus.read(0, corpus.size):
        texts.append([]) if number < 0 else texts[-1].append(corpus.forms[number])
    return texts[:-1]


def test_files_folders_and_formats(tmp_path, write_conllu):
    (tmp_path / "in" / ".git").mkdir(parents=True)
    (tmp_path / "in" / ".git" / "config").write_text("hidden")
    (tmp_path / "in" / "b.TXT.BZ2").write_bytes(bz2.compress(b"Two, too."))
    (tmp_path / "in" / "a.gz").write_bytes(gzip.compress(b"\xef\xbb\xbfOne\r\n \r\n\r\nmore\r\n"))
    (tmp_path / "c.jsonl").write_text('{"text": "in\\nJSON"}')
    corpus = Word2VecTask.read(tmp_path / "in", tmp_path / "c.jsonl", write_conllu(["1 e.g."]))
    wanted = [["One"], ["more"], ["Two", ",", "too", "."], ["in", "JSON"], ["e.g."]]
    assert texts_of(corpus) == texts_of(pickle.loads(pickle.dumps(corpus))) == wanted
    assert (corpus.texts, corpus.words, corpus.counts.sum()) == (5, 9, 9)


@given(st.text("ab \t\né", max_size=40), st.integers(1, 9))
def test_passages_cut_no_word_and_join_no_lines(tmp_path_factory, text, size):
    path = tmp_path_factory.getbasetemp() / "passages"
    path.write_text(text, encoding="utf-8")
    found = "".join(f"{part}{'|' if ends else ' '}" for part, ends in read_passages(path, size))
    lines = filter(None, map(str.split, found.split("|")))
    assert list(lines) == list(filter(None, map(str.split, text.split("\n"))))


def test_a_line_may_be_longer_than_any_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("hf_models.corpora.text.MAX_LINE_LENGTH", 30_000)
    (tmp_path / "text8").write_text("some words " * 20_000)
    corpus = Word2VecTask.read(tmp_path / "text8")
    assert (corpus.forms, corpus.counts.tolist(), corpus.texts) == (
        ["some", "words"],
        [20_000] * 2,
        1,
    )
    (tmp_path / "blob").write_text("fine\n" + "x" * 50_000)
    with pytest.raises(InputError, match="line 2: over 30,000 characters have no white space"):
        Word2VecTask.read(tmp_path / "blob")


@pytest.mark.parametrize("texts", ["one string", [[1, 2]], [None]])
def test_what_is_no_corpus_is_refused(texts):
    with pytest.raises(TypeError):
        SpooledCorpus(texts)


def test_a_row_needs_a_column_of_text():
    assert SpooledCorpus([{"tokens": 2, "text": "a b."}, {"tokens": ["c."]}]).forms == [
        "a",
        "b",
        ".",
        "c.",
    ]
    with pytest.raises(InputError, match="rename its column"):
        SpooledCorpus([{"sentence": "a"}])
