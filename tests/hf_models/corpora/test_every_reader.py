"""Each reader, on a file as people save it, and on a damaged one."""

import gzip
import json
import re
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_models import (
    BertTask,
    ChoiceTask,
    InputError,
    NerTask,
    QaTask,
    TextcatTask,
    Word2VecTask,
    read_benchmark,
    read_conllu,
    read_parallel,
    read_vectors,
)
from hf_models.corpora.arpa import read_arpa
from hf_models.corpora.n_best import read_n_best

ASKED = {"question": "Où?", "answers": [{"text": "café", "answer_start": 3}]}
SQUAD = {"data": [{"paragraphs": [{"context": "Au café.", "qas": [ASKED]}]}]}
ARPA = "\\data\\\nngram 1=3\n\n\\1-grams:\n-1\t<s>\n-0.5\t</s>\n-0.5\tcafé\n\n\\end\\\n"
# A file's name: its reader and its text.
FILES = {
    "a.conllu": (read_conllu, "1\tCafé\t_\tNOUN\t_\t_\t_\t_\t_\t_\n\n" * 2),
    "a.iob2": (NerTask.read, "Zoë\tB-PER\nleft\tO\n\nNo\tO\n"),
    "offsets.jsonl": (NerTask.read, '{"text": "Ann a café", "entities": [[0, 3, "PER"]]}\n' * 2),
    "plain.txt": (lambda path: Word2VecTask.read(path).forms, "Un café.\n\nDeux thés\n"),
    "documents.txt": (BertTask.read, "Un café.\nEncore.\n\nDeux thés\n"),
    "pairs.tsv": (read_parallel, "source\ttarget\nA coffee\tUn café\nTea\tDu thé\n"),
    "pairs.csv": (read_parallel, "source,target\nA coffee,Un café\nTea,Du thé\n"),
    "pairs.jsonl": (read_parallel, '{"source": "Tea", "target": "Du thé"}\n' * 2),
    "classes.csv": (TextcatTask.read, "text,label\nUn café,fr\nA tea,en\n"),
    "classes.txt": (TextcatTask.read, "fr Un café\nen A tea\n"),
    "classes.jsonl": (TextcatTask.read, '{"text": "Un café", "label": "fr"}\n' * 2),
    "squad.json": (QaTask.read, json.dumps(SQUAD, ensure_ascii=False, indent=1) + "\n"),
    "choices.csv": (ChoiceTask.read, "prompt,ending0,ending1,label\nJe bois,du thé,du bois,0\n"),
    "scores.csv": (read_benchmark, "word1,word2,score\ncafé,thé,7.5\ncafé,bois,1\n"),
    "a.vec": (read_vectors, "2 2\ncafé 1 2\nthé 3 4\n"),
    "a.arpa": (lambda path: read_arpa(path, ["<unk>", "<s>", "</s>"]), ARPA),
    "a.nbest": (lambda p: [one[:1] for one in read_n_best(p)], "0 ||| café ||| f= 1 ||| -1\n"),
}
FORMS = {
    "byte-order mark": lambda text: f"\ufeff{text}",
    "Windows line ends": lambda text: text.replace("\n", "\r\n"),
    "no final line end": str.rstrip,
    "blank lines": lambda text: "\n" + text.replace("\n\n", "\n \n\t\n\n") + " \n\n",
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
}
TABLE_FORMS = {
    "semicolons": lambda text: re.sub("[,\t]", ";", text),
    "title": lambda text: f"My data\n\n{text}",
    "letter case": lambda text: re.sub(".+", lambda header: header[0].upper(), text, count=1),
    "empty rows": lambda text: text.replace(
        "\n", "\n" + re.sub("[^,\t]", "", text.split("\n")[0]) + "\n"
    ),
}
CASES = [(name, form) for name in FILES for form in [*FORMS, "upper case", "gzip"]]
CASES += [(name, form) for name in FILES if name.endswith("sv") for form in TABLE_FORMS]


def content_of(name, path):
    """Readers keep accents as they are written, and the models compose them."""
    with np.printoptions(threshold=1000):
        return unicodedata.normalize("NFC", repr(FILES[name][0](path)))


@pytest.mark.parametrize(("name", "form"), CASES)
def test_the_form_makes_no_difference(name, form, tmp_path):
    text, clean = FILES[name][1], tmp_path / f"clean-{name}"
    clean.write_bytes(text.encode())
    content = {**FORMS, **TABLE_FORMS}.get(form, str)(text).encode()
    path = tmp_path / {"upper case": name.upper(), "gzip": f"{name}.gz"}.get(form, name)
    path.write_bytes(gzip.compress(content) if form == "gzip" else content)
    assert content_of(name, path) == content_of(name, clean)


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
@pytest.mark.parametrize("name", FILES)
def test_another_encoding_is_named_as_the_cause(name, encoding, tmp_path):
    (tmp_path / name).write_bytes(FILES[name][1].encode(encoding))
    with pytest.raises(InputError, match="UTF-8"):
        content_of(name, tmp_path / name)


pieces = st.sampled_from([*'\n\t ,;"{}[]:_#0-', "null", "1e999", "\\ud800", "|||", "9" * 5000, "²"])
edits = st.tuples(st.floats(0, 1), st.integers(0, 12), st.lists(pieces, max_size=3).map("".join))


@pytest.mark.parametrize("name", FILES)
@given(st.lists(edits, min_size=1, max_size=3))
def test_any_damage_gives_records_or_one_clear_line(tmp_path_factory, name, damage):
    text, path = FILES[name][1], tmp_path_factory.getbasetemp() / name
    for share, cut, new in damage:
        place = int(share * len(text))
        text = text[:place] + new + text[place + cut :]
    path.write_bytes(text.encode())
    try:
        outcome = content_of(name, path)
    except InputError as error:
        outcome = str(error)
        assert name in outcome
    assert outcome
