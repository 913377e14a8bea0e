import json

import pytest

from hf_models import InputError
from hf_models.corpora.choices import read_choices
from hf_models.corpora.documents import read_documents
from hf_models.corpora.labelled_texts import read_labelled_texts
from hf_models.corpora.questions import read_questions

REVIEWS = [{"text": "Fine, I think.", "label": "1"}, {"text": "Dull stuff", "label": "0"}]
QUESTION = {"question": "Who?", "context": "Ann met Ann.", "answers": ["Ann"], "start": 8}
CHOICE = {"prompt": "She was thirsty, so", "choices": ["she sang.", "she drank."], "label": 1}


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        text = content if isinstance(content, str) else json.dumps(content, indent=1)
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'text,label\n"Fine, I think.",1\nDull stuff,0\n'),
        (
            "a.CSV",
            "\ufeffReviews\r\n\r\nID;Label;Text\r\n7;1;Fine, I think.\r\n;;\r\n8;0;Dull stuff",
        ),
        ("a.csv", '1,"Fine, I think."\n0,Dull stuff'),
        ("a.tsv", "Fine, I think.\t1\nDull stuff\t0"),
        ("a.txt", "1 Fine, I think.\n\n0 Dull stuff"),
        ("a.txt", "__label__1 Fine, I think.\n__label__0 Dull stuff"),
        (
            "a.jsonl",
            '{"Sentence": "Fine, I think.", "label": 1}\n{"text": "Dull stuff", "label": 0}',
        ),
        ("a.json", REVIEWS),
        ("a.csv", ',Text,Emotion\n0,"Fine, I think.",1.0\n1,Dull stuff,0.0'),
        ("a.csv", '0,1\n"Fine, I think.",1\nDull stuff,0'),
        ("a.tsv", '"text"\t"label"\n"Fine, I think."\t1\n"Dull stuff"\t0'),
    ],
)
def test_labelled_texts_in_every_form(write, name, content):
    assert list(read_labelled_texts(write(name, content))) == REVIEWS


def test_pairs_several_labels_and_whole_documents(write):
    pairs = write("a.tsv", "premise\thypothesis\tgold_label\nIt rains.\tIt is wet.\tyes")
    assert list(read_labelled_texts(pairs)) == [
        {"text": "It rains.", "text_pair": "It is wet.", "label": "yes"}
    ]
    (marked,) = read_labelled_texts(write("a.txt", "__label__a __label__b Both"))
    assert marked["label"] == ["a", "b"]
    document = "A line, and more.\n\n" * 9000 + "The end"
    (record,) = read_labelled_texts(write("a.csv", f'text,label\n"{document}",x'))
    assert record["text"] == document


@pytest.mark.parametrize(
    "content",
    [
        {"data": [{"paragraphs": [{"context": "Ann met Ann.", "qas": [
            {"question": "Who?", "answers": [{"text": "Ann", "answer_start": 8}]}
        ]}]}]},
        [{**QUESTION, "answers": {"text": ["Ann"], "answer_start": [7]}}],
    ],
)  # fmt: skip
def test_questions(write, content):
    assert list(read_questions(write("a.json", content))) == [QUESTION]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", "o\tShe was thirsty, so\tshe sang.\tshe drank.\t1"),
        ("a.csv", "Sent1;Sent2;Ending0;Ending1;Label\nShe was thirsty,;so;she sang.;she drank.;1"),
        ("a.csv", 'question,A,B,answer\n"She was thirsty, so",she sang.,she drank.,B'),
        ("a.csv", "ending1;ending0;prompt;label\nshe drank.;she sang.;She was thirsty, so;1.0"),
        ("a.jsonl", json.dumps(CHOICE)),
        ("a.json", [CHOICE]),
    ],
)
def test_choices_in_every_form(write, name, content):
    assert list(read_choices(write(name, content))) == [CHOICE]


@pytest.mark.parametrize(
    ("read", "name", "content", "message"),
    [
        (read_labelled_texts, "a.csv", "text,label\nFine,1\nDull, dull,0", "line 3: there are 3"),
        (
            read_labelled_texts,
            "a.csv",
            "text,label\nFine,1\nDull,",
            "line 3: the text has no label",
        ),
        (read_labelled_texts, "a.txt", "\n".join(f"w{i} x" for i in range(30)), "no labels"),
        (read_labelled_texts, "a.csv", "1,2,Fine,x\n3,4,Dull,y", "name them in a header"),
        (read_labelled_texts, "a.csv", "text,lang,intent\nHi,en,greet", "lang or intent may be"),
        (
            read_labelled_texts,
            "a.txt",
            "\n".join(f"w{i**3 // 999} x" for i in range(25)),
            "no labels",
        ),
        (read_labelled_texts, "a.json", [REVIEWS[0], {"text": "a", "lang": "en"}], "has no label"),
        (read_questions, "a.json", [{**QUESTION, "answers": ["Bo"]}], "1: the answer 'Bo' is not"),
        (read_questions, "a.json", '{"data": [\n{]}', "line 2: this is not JSON"),
        (read_choices, "a.jsonl", json.dumps({**CHOICE, "label": 2}), "line 1: the answer 2 names"),
    ],
)
def test_bad_files_name_the_cause(write, read, name, content, message):
    with pytest.raises(InputError, match=message):
        list(read(write(name, content)))


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.csv", "text\ngood; very\nbad\nfine", ["good; very", "bad", "fine"]),
        ("a.tsv", 'label\ttext\na\t"Great.\nLoved it."\nb\tNo', ["Great.\nLoved it.", "No"]),
        ("a.tsv", 'a\t"Great.\nb\tLoved it."', ['"Great.', 'Loved it."']),
        (
            "a.tsv",
            "review\tI liked it\nspam\tBuy now\nreview\tIt is ok",
            ["I liked it", "Buy now", "It is ok"],
        ),
    ],
)
def test_texts_are_kept_whole(write, name, content, texts):
    assert [one["text"] for one in read_labelled_texts(write(name, content), False)] == texts


def test_a_choice_keeps_its_passage_and_an_answer_its_word(write):
    copa = {"premise": "It fell.", "question": "Why?", "choice1": "a", "choice2": "b", "label": 0}
    assert next(read_choices(write("a.json", copa)))["prompt"] == "It fell. Why?"
    assert next(read_choices(write("a.tsv", "big\tred\tlarge\ttiny\t1")))["prompt"] == "big"
    asked = {"question": "How many?", "context": "In 2012, 12 of 12.", "answer": "12"}
    found = read_questions(write("a.json", [asked, {**asked, "answer_start": 15}]))
    assert [question["start"] for question in found] == [9, 15]


def test_blank_lines_end_documents(write):
    path = write("a.txt", "One.\r\nTwo.\r\n \r\n\r\nThree.")
    assert list(read_documents([path])) == ["One.\nTwo.", "Three."]
