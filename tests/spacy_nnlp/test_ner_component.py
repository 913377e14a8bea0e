import pytest
import spacy
from spacy.tokens import Doc, Span

from hf_models import NerTask
from spacy_nnlp.components.entity_docs import doc_to_sentences, sentence_to_doc
from spacy_nnlp.corpus import entity_corpus


@pytest.fixture
def nlp(trained_ner):
    return spacy.load(trained_ner, config={"components.nnlp_ner.n_best": 5})


def entities(doc):
    return [(span.text, span.label_) for span in doc.ents]


def test_it_sets_entities_and_confidence(nlp):
    doc = nlp("Maria\nKeller works for Acme.")
    assert entities(doc) == [("Maria\nKeller", "PER"), ("Acme", "ORG")]
    assert all(0.3 < span._.confidence <= 1 for span in doc.ents)
    assert doc.has_annotation("ENT_IOB", require_complete=True)
    assert nlp.get_pipe("nnlp_ner").labels == ("LOC", "ORG", "PER")


def test_no_entity_runs_across_a_blank_line_or_a_sentence_boundary(nlp):
    both = [("Anna", "PER"), ("Omar", "PER")]
    assert entities(nlp("Anna" + "\n" * 1000 + "Omar")) == both
    assert entities(nlp(Doc(nlp.vocab, ["Anna", "Omar"], sent_starts=[1, 1]))) == both


def test_a_rulers_entity_is_kept_and_the_rest_is_decoded_around_it(nlp):
    ruler = nlp.add_pipe("entity_ruler", first=True)
    ruler.add_patterns([{"label": "BRAND", "pattern": "Keller", "id": "k1"}])
    doc = nlp("Maria Keller flew to Oslo.")
    assert entities(doc) == [("Maria", "PER"), ("Keller", "BRAND"), ("Oslo", "LOC")]
    assert (doc.ents[1].id_, doc.ents[1]._.confidence) == ("k1", 1)
    found = [entity["word"] for one in doc._.entity_alternatives for entity in one["entities"]]
    assert found
    assert not any("Keller" in word for word in found)


def test_blocked_tokens_stay_blocked_and_outside_ones_are_free(nlp):
    doc = nlp.make_doc("Anna met Maria\nKeller in Oslo.")
    doc.set_ents([Span(doc, 3, 4, "BREAK")], blocked=[doc[0:1]])
    assert {("\n", "BREAK"), ("Oslo", "LOC")} <= set(entities(nlp(doc)))
    assert (doc[0].ent_iob_, doc[0].ent_type_) == ("B", "")


def test_a_second_run_keeps_the_confidences(nlp):
    doc = nlp("Anna met Omar.")
    first = [span._.confidence for span in doc.ents]
    assert [span._.confidence for span in nlp(doc).ents] == first


def test_records_survive_a_doc(nlp):
    sentence = {"words": [*"abcde"], "ner": ["B-X", "I-X", "B-X", None, "O"]}
    assert doc_to_sentences(sentence_to_doc(nlp.vocab, sentence)) == [sentence]


def test_an_entity_on_a_doc_ends_there_even_before_an_unknown_token(nlp):
    doc = Doc(nlp.vocab, ["a", "b", "c"], ents=["B-X", "I-X", None])
    assert doc_to_sentences(doc)[0]["ner"] == ["B-X", "E-X", None]


def test_a_gold_doc_is_split_into_sentences_but_not_inside_an_entity(nlp):
    tags = ["B-X", "I-X", "O", "O"]
    doc = Doc(nlp.vocab, ["a", "b", " ", "c"], ents=tags, sent_starts=[1, 1, 0, 1])
    assert [sentence["ner"] for sentence in doc_to_sentences(doc)] == [["B-X", "I-X"], ["O"]]


def test_spacys_scores_equal_the_tasks(nlp, root):
    path, pipe = root / "sample" / "dev.iob2", nlp.get_pipe("nnlp_ner")
    theirs = nlp.evaluate(list(entity_corpus(path)(nlp)))
    ours = pipe.spacy_scores(pipe.task.evaluate(NerTask.read(path)))
    per_type = ours.pop("ents_per_type")
    assert ours == pytest.approx({name: theirs[name] for name in ours})
    assert per_type == {t: pytest.approx(part) for t, part in theirs["ents_per_type"].items()}
    assert ours["ents_f"] > 0.75
