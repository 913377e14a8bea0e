"""The commands with an NER model, with confidences and alternatives, and their pages."""

import json
import xml.etree.ElementTree as ElementTree
from html.parser import HTMLParser

import pytest
import spacy
from spacy.tokens import DocBin
from transformers import pipeline

from hf_models import NerTask
from spacy_nnlp.corpus import corpus, entity_corpus

HOSTILE = '<script>alert("&lt;")</script>'


@pytest.fixture(scope="module")
def both(trained, trained_ner, tmp_path_factory):
    nlp, folder = spacy.load(trained), tmp_path_factory.mktemp("both")
    nlp.add_pipe("nnlp_ner", source=spacy.load(trained_ner))
    nlp.to_disk(folder)
    return folder


@pytest.fixture
def apply(nnlp, tmp_path):
    def run(model, text, *options, name="input.txt"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return nnlp("apply", model, tmp_path / name, *options)

    return run


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.elements.append({"tag": tag, **dict(attributes)})

    def handle_data(self, data):
        self.text += data

    def is_inert(self):
        return not any(e["tag"] == "script" or {"src", "href"} & set(e) for e in self.elements)


def test_every_kind_of_corpus_gets_the_same_scores(nnlp, trained_ner, root, tmp_path):
    columns = root / "sample" / "dev.iob2"
    docs = [example.reference for example in entity_corpus(columns)(spacy.blank("en"))]
    DocBin(docs=docs).to_disk(tmp_path / "dev.spacy")
    (tmp_path / "dev.jsonl").write_text("\n".join(json.dumps(doc.to_json()) for doc in docs))
    first, *others = (
        json.loads(nnlp("evaluate", trained_ner, path, "--json").stdout)
        for path in (columns, tmp_path / "dev.spacy", tmp_path / "dev.jsonl")
    )
    assert others == [first, first]
    table = [line.split() for line in nnlp("evaluate", trained_ner, columns).stdout.splitlines()]
    assert table[0] == ["Entity", "F1", f"{first['score']:.2f}"]
    assert table[-1][:2] == ["PER", f"{first['types']['PER']['score']:.2f}"]


def test_wrong_corpora_get_one_line(nnlp, trained_ner, dev_file, tmp_path, assert_refused):
    (tmp_path / "x.spacy").write_text("prose")
    assert_refused(nnlp("evaluate", trained_ner, tmp_path / "x.spacy"), "no DocBin")
    assert_refused(nnlp("evaluate", trained_ner, tmp_path / "none.spacy"), "none.spacy")
    assert_refused(nnlp("evaluate", trained_ner, dev_file), "no column of entity tags")
    path = tmp_path / "x.conll"
    path.write_text("Mars B-PLANET\n")
    assert_refused(nnlp("evaluate", trained_ner, path), "none of the labels")
    assert_refused(nnlp("evaluate", trained_ner, path, "--report", path), "is the corpus")


def test_the_corpus_chooses_between_two_components(nnlp, both, dev_file, tmp_path):
    docs = tmp_path / "tags.spacy"
    DocBin(docs=[e.reference for e in corpus(dev_file)(spacy.blank("en"))]).to_disk(docs)
    for path, key in (
        (dev_file, "upos"),
        (docs, "upos"),
        (dev_file.with_suffix(".iob2"), "recall"),
    ):
        assert key in json.loads(nnlp("evaluate", both, path, "--json").stdout)


def test_apply_with_a_later_ruler_and_a_disabled_tagger(apply, both, tmp_path):
    nlp = spacy.load(both, disable=["nnlp_tagger"])
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "VERB", "pattern": "met"}])
    nlp.to_disk(tmp_path / "ruled")
    assert "\nmet\tB-VERB\t1.000\n" in apply(tmp_path / "ruled", "Anna met Omar").stdout


@pytest.mark.parametrize("output_format", ["text", "jsonl"])
def test_what_apply_prints_can_be_trained_on(apply, trained_ner, tmp_path, output_format):
    printed = apply(trained_ner, "Anna Berg met Omar\n", "--format", output_format).stdout
    (tmp_path / f"out.{output_format}").write_text(printed)
    assert NerTask.read(tmp_path / f"out.{output_format}") == [
        {"words": ["Anna", "Berg", "met", "Omar"], "ner": ["B-PER", "I-PER", "O", "B-PER"]}
    ]


def test_apply_gives_the_confidences_and_alternatives_of_the_pipeline(apply, both):
    text = "Anna met Omar"
    tag, find = (pipeline("sequence-tagging", str(both / n)) for n in ("nnlp_tagger", "nnlp_ner"))
    assert json.loads(apply(both, text, "--format=jsonl", "--n-best=2").stdout) == {
        "text": text,
        "words": tag(text),
        "entities": find(text),
        "tag_alternatives": tag(text, n_best=2),
        "entity_alternatives": find(text, n_best=2),
    }
    scores = [f"{found[0]['score']:.3f}" for found in (tag(text), find(text))]
    assert apply(both, text).stdout.split("\n")[0].split("\t")[4:] == [
        scores[0],
        "B-PER",
        scores[1],
    ]
    misc = "Confidence={}|NE=B-PER|NEConfidence={}\n".format(*scores)
    assert misc in apply(both, text, "--format=conllu").stdout
    second = f"# rank = 2\n# probability = {find(text, n_best=2)[1]['score']:.4g}\nAnna\t"
    assert second in apply(both, text, "--n-best=2").stdout


def test_apply_keeps_the_words_and_other_notes_of_a_corpus(apply, trained_ner):
    for text, name in (("n't O", "a.iob2"), ("n't", "a.conll"), ('{"text": "n\'t"}', "a.jsonl")):
        assert apply(trained_ner, text, name=name).stdout.startswith("n't\t")
    row = "1\tmet" + "\t_" * 7 + "\t{}\n\n"
    printed = apply(trained_ner, row.format("NE=B-X|A=b"), "--format=conllu", name="in.conllu")
    assert printed.stdout == row.format("A=b|NE=O")


def test_alternatives_need_a_format_that_holds_them(apply, trained, assert_refused):
    assert_refused(apply(trained, "Hi", "--n-best=2", "--format=html"), "text or jsonl")
    assert_refused(apply(trained, "Hi", "--n-best=0"), "from 1 to")


def test_the_page_of_annotations(apply, both):
    page = Page(apply(both, f"Anna Berg met Omar\n\n{HOSTILE}", "--format=html").stdout)
    assert page.is_inert()
    assert "script" in page.text
    shades = [e["style"] for e in page.elements if e.get("class") == "entity"]
    doubts = [1 - span._.confidence for span in spacy.load(both)("Anna Berg met Omar").ents]
    assert shades[:2] == [f"--doubt: {doubt:.2f}" for doubt in doubts]


def test_the_report_on_entities(nnlp, trained_ner, tmp_path):
    path, report = tmp_path / "<b>.conll", tmp_path / "report.html"
    path.write_text(f"Anna\tB-{HOSTILE}\nmet\tO\nOmar\tB-PER\nin\tO\n{HOSTILE}\tO\n")
    assert nnlp("evaluate", trained_ner, path, "--report", report).exit_code == 0
    page = Page(report.read_text(encoding="utf-8"))
    assert page.is_inert()
    assert "<b>.conll" in page.text
    errors = "".join(page.text.partition("Most confident errors")[2].split())
    assert f"AnnametOmarin{HOSTILE}{HOSTILE}PER" in errors


def test_the_report_on_tags_adds_up(nnlp, trained, dev_file, tmp_path):
    report = tmp_path / "report.html"
    scores = json.loads(nnlp("evaluate", trained, dev_file, "--json", "--report", report).stdout)
    html = report.read_text(encoding="utf-8")
    assert f"of {round(scores['words'] * (1 - scores['score'] / 100))}." in html
    plot = ElementTree.fromstring(html[html.index("<svg") : html.index("</svg>") + 6])
    assert sum(int(size.text) for size in plot.findall("g/text")) == scores["words"]
    table = html.partition("In training")[2].partition("</table>")[0]
    rows = [Page(row.replace("</td>", "|")).text.split("|") for row in table.split("<tr>")[1:]]
    assert sum(int(row[1]) for row in rows) == scores["words"]
    assert rows[0][0] == "0"
