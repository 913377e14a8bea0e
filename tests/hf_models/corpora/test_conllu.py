import gzip

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hf_models import InputError, read_conllu
from hf_models.corpora import text
from hf_models.corpora.conllu import with_tags

ROW = "1\tDogs\t_\tNOUN\tNNS\tNumber=Plur\t_\t_\t_\t_\n"


def test_words_contractions_and_empty_nodes(write_conllu):
    rows = ["1 # SYM", "2-3 du", "2 de ADP", "3 le DET D Number=Sing|Definite=Def", "3.1 x", "4 _"]
    assert read_conllu(write_conllu(rows)) == [
        {
            "words": ["#", "de", "le", "_"],
            "upos": ["SYM", "ADP", "DET", None],
            "xpos": [None, None, "D", None],
            "feats": ["_", "_", "Definite=Def|Number=Sing", None],
            "contractions": [{"start": 1, "end": 3, "form": "du"}],
        }
    ]


def test_no_features_is_a_tag_in_a_file_of_features_alone(write_conllu):
    (sentence,) = read_conllu(write_conllu(["1 Hund _ _ N;NOM;SG", "2 ."]))
    assert sentence["feats"] == ["N;NOM;SG", "_"]


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("a.conllu", lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")),
        ("a.conllu", lambda data: data.replace(b"\n\n", b"\n\n\xef\xbb\xbf")[:-3]),
        ("a.conllu", lambda data: data.rstrip()),
        ("a.conllu", lambda data: b"\n" + data.replace(b"\n\n", b"\n \t\n\n")),
        ("a.conllu", lambda data: data.replace(b"\n", b"\t \n")),
        ("a.conllu", lambda data: data.replace(b"NOUN", b"noun")),
        ("A.CONLLU.GZ", gzip.compress),
    ],
)
def test_files_as_people_save_them(tmp_path, dev_file, name, change):
    (tmp_path / name).write_bytes(change(dev_file.read_bytes()))
    assert read_conllu(tmp_path / name) == read_conllu(dev_file)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no sentences"),
        ("# only a comment\n", "has no sentences"),
        (ROW + "2\tbark\n", "line 2: expected 10 tab-separated columns but found 2"),
        ("\0".join(ROW), "line 1: the line has a NUL"),
        (ROW + ROW, "line 2: expected word number 2 but found '1'"),
        (ROW.replace("NOUN", "NN"), "line 1: 'NN' is not a universal part of speech"),
        (ROW.replace("Dogs", ""), "line 1: the FORM column is empty"),
        (ROW.replace("Plur", "Plur|Case"), "line 1: cannot read the features"),
        (ROW.replace("1", "1-2") + ROW, "line 2: the sentence ends inside a multiword token"),
        (ROW.replace("1", "1-2") * 2, "line 2: the range 1-2 overlaps"),
        (ROW + "\n" + ROW.replace("Dogs", "Café"), "line 3: this is not UTF-8"),
    ],
)
def test_bad_files_get_one_line(tmp_path, content, message):
    (tmp_path / "bad.conllu").write_text(content, encoding="latin-1")
    with pytest.raises(InputError, match=rf"^\S*bad.conllu,? {message}[^\n]*$"):
        read_conllu(tmp_path / "bad.conllu")


def test_a_value_that_a_tag_lacks_is_written_as_an_underscore():
    (line,) = with_tags(["1\ta" + "\tX" * 8], [{"upos": "DET", "xpos": ""}], [[]])
    assert line.split("\t")[3:6] == ["DET", "_", "X"]


def test_missing_and_truncated_files(tmp_path, dev_file):
    (tmp_path / "cut.gz").write_bytes(gzip.compress(dev_file.read_bytes())[:-40])
    for name in ("cut.gz", "missing.conllu", ""):
        with pytest.raises(InputError, match="Cannot read"):
            read_conllu(tmp_path / name)


def test_a_line_past_the_limit_is_refused(dev_file, monkeypatch):
    monkeypatch.setattr(text, "MAX_LINE_LENGTH", 20)
    with pytest.raises(InputError, match="line 1: the line has over 20 characters"):
        read_conllu(dev_file)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)
@given(st.integers(0, 400), st.integers(0, 9), st.text("\t\n\r _-.#=|12²é\0", max_size=4))
def test_damage_gives_records_or_a_clear_error(tmp_path, dev_file, start, length, insertion):
    clean = dev_file.read_text().split("\n\n")[0]
    path = tmp_path / "damaged.conllu"
    path.write_text(clean[:start] + insertion + clean[start + length :], encoding="utf-8")
    try:
        sentences = read_conllu(path)
    except InputError as error:
        assert str(error).startswith(f"{path}, line ")  # noqa: PT017
    else:
        assert all(len(s["words"]) == len(s["upos"]) == len(s["feats"]) > 0 for s in sentences)
