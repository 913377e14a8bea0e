import json

import pytest

from hf_models import InputError, read_parallel

PAIRS = [
    {"source": 'He said "no", twice.', "target": "Er sagte; zweimal: „Nein“."},
    {"source": "One\u2028line", "target": "Eine Zeile"},
    {"source": "No target", "target": ""},
]
ROWS = [f"{pair['source']}\t{pair['target']}" for pair in PAIRS]
CSV = [
    '"He said ""no"", twice.";"Er sagte; zweimal: „Nein“."',
    "One\u2028line;Eine Zeile",
    "No target;",
]


def as_json(shape):
    return [json.dumps(shape(pair["source"], pair["target"]), ensure_ascii=False) for pair in PAIRS]


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("a.tsv", ROWS),
        ("a.txt", ["", *ROWS, " ", "\t"]),
        ("a.TSV", ["My corpus", "", "Source\tTARGET", *ROWS]),
        (
            "a.tsv",
            ["id\tde\ten", *(f"{i}\t{p['target']}\t{p['source']}" for i, p in enumerate(PAIRS))],
        ),
        ("a.tsv", ["German\ten-US", *(f"{p['target']}\t{p['source']}" for p in PAIRS)]),
        ("a.tsv", [CSV[0].replace('";"', '"\t"'), *ROWS[1:]]),
        ("a.csv", CSV),
        ("a.csv", ["A title; with a note", "src;tgt", ";", *CSV]),
        ("a.jsonl", as_json(lambda source, target: {"target": target or None, "source": source})),
        ("a.jsonl", as_json(lambda s, t: {"id": 1, "translation": {"de": t, "en": s}})),
    ],
)
@pytest.mark.parametrize(("start", "end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_files_as_people_save_them(name, lines, start, end, tmp_path):
    (tmp_path / name).write_bytes((start + end.join(lines)).encode())
    assert read_parallel(tmp_path / name, lang="en") == PAIRS


@pytest.mark.parametrize(
    "rows",
    [
        [["Hello, Tom.", "Hallo Tom."], ["Yes, sir.", ""], ["No, sir.", "Nein."]],
        [["el", "the"], ["la", "the"], ["es", "is"]],
        [['"Go."', "„Geh.“"], ['"A', 'B"']],
    ],
)
def test_text_that_looks_like_layout(rows, tmp_path):
    (tmp_path / "a.tsv").write_text("\n".join(map("\t".join, rows)), encoding="utf-8")
    assert [list(pair.values()) for pair in read_parallel(tmp_path / "a.tsv", lang="es")] == rows


def test_aligned_files(tmp_path):
    for side in ("source", "target"):
        (tmp_path / side).write_text("".join(f"{p[side]}\n" for p in PAIRS), encoding="utf-8")
    assert read_parallel(tmp_path / "source", tmp_path / "target") == PAIRS


def test_a_first_row_without_a_target_is_not_taken_for_a_title(tmp_path):
    (tmp_path / "a.tsv").write_text("\n".join(ROWS[::-1]), encoding="utf-8")
    assert read_parallel(tmp_path / "a.tsv") == PAIRS[::-1]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.en", "One, two\nThree", "--target"),
        ("a.tsv", "a\tb\nc\td\te", "line 2: 3 columns"),
        ("a.tsv", "\n", "no text"),
        ("a.tsv", "de\tfr\na\tb", "header of languages"),
        ("a.jsonl", '{"source": "a", "target": "b"}\n{', "line 2: this is not JSON"),
        ("a.jsonl", '{"de": "a", "fr": "b"}', "--lang"),
        ("a.jsonl", '{"source": 1, "target": "b"}', "no string"),
    ],
)
def test_bad_files(name, text, message, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        read_parallel(tmp_path / name, lang="en")
