import importlib.metadata

import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example

from spacy_nnlp.components.tagged_docs import doc_to_sentences, sentence_to_doc
from spacy_nnlp.corpus import corpus

TWO_PROCESSES = """
import multiprocessing, sys, spacy, torch

def describe(docs):
    return [
        (
            [(t.pos_, t.tag_, str(t.morph), t._.confidence) for t in doc],
            [(span.start, span.end, span.label_, span._.confidence) for span in doc.ents],
            doc._.entity_alternatives,
        )
        for doc in docs
    ]

if __name__ == "__main__":
    nlp = spacy.load(sys.argv[1])
    nlp.add_pipe("nnlp_ner", config={"n_best": 2}).from_pretrained(sys.argv[2])
    torch.set_num_threads(2)
    torch.ones(1000, 1000).exp()
    texts = ["Anna met Omar.", "", "\\n\\n", " ".join(f"w{i}" for i in range(9000))] * 2
    expected = describe(nlp.pipe(texts))
    for method in {"fork", "spawn"} & set(multiprocessing.get_all_start_methods()):
        multiprocessing.set_start_method(method, force=True)
        assert describe(nlp.pipe(texts, n_process=2, batch_size=2)) == expected, method
    print("same")
"""


def tags(tokens):
    return [(token.pos_, token.tag_, str(token.morph)) for token in tokens]


def test_it_sets_tags_and_confidence(nlp):
    doc = nlp("The\n dog")
    assert tags(doc) == [
        ("DET", "DT", "Definite=Def|PronType=Art"),
        ("SPACE", "_SP", ""),
        ("NOUN", "NN", "Number=Sing"),
    ]
    assert all(0 < token._.confidence <= 1 for token in doc)


def test_white_space_changes_nothing(nlp):
    spread = [token for token in nlp("Anna" + "\n" * 1000 + "met Omar") if not token.is_space]
    assert tags(spread) == tags(nlp("Anna met Omar"))


def test_sentence_boundaries_are_used(nlp):
    doc = nlp(Doc(nlp.vocab, ["We", "walk", "Walk", "home"], sent_starts=[1, 0, 1, 0]))
    apart = [token._.confidence for text in ("We walk", "Walk home") for token in nlp(text)]
    assert [token._.confidence for token in doc] == apart


def test_two_processes_after_a_threaded_call(trained, trained_ner, python, tmp_path):
    (tmp_path / "main.py").write_text(TWO_PROCESSES)
    assert python(tmp_path / "main.py", trained, trained_ner / "nnlp_ner") == "same\n"


def test_memory_zones(nlp):
    expected = tags(nlp("She sang."))
    for _ in range(2):
        with nlp.memory_zone():
            assert tags(nlp("She sang.")) == expected


def test_from_pretrained(trained, nlp):
    blank = spacy.blank("en")
    component = blank.add_pipe("nnlp_tagger", config={"precision": "float32"})
    with pytest.raises(ValueError, match="has no model yet"):
        blank("We left.")
    with pytest.raises(ValueError, match="holds no nnlp_tagger model"):
        component.from_pretrained(trained / "vocab")
    component.from_pretrained(trained)
    assert tags(blank("We left.")) == tags(nlp("We left."))
    assert not component.task.model.scorer.allow_int16


def test_columns_that_the_corpus_lacks_are_left_alone(write_conllu, tiny):
    nlp = spacy.blank("de")
    nlp.add_pipe("nnlp_tagger", config={"model": {"settings": tiny}})
    nlp.initialize(lambda: corpus(write_conllu(["1 Hund _ _ N;NOM;SG"]))(nlp))
    doc = nlp(Doc(nlp.vocab, ["Hund"], pos=["NOUN"], tags=["NN"]))
    assert tags(doc) == [("NOUN", "NN", "Feats=N;NOM;SG")]


def test_records_survive_a_doc(nlp):
    sentence = {
        "words": ["de", "le", "x", "y"],
        "upos": ["ADP", None, "X", None],
        "xpos": [None, None, "x", None],
        "feats": ["_", None, "Number=Sing|Number[psor]=Plur|NumType=Card", "b,a|50%"],
        "contractions": [{"start": 0, "end": 2, "form": "du"}],
    }
    assert doc_to_sentences(sentence_to_doc(nlp.vocab, sentence)) == [sentence]


def test_scores_equal_the_tasks_and_spacys_own(nlp, task, dev_file):
    examples = list(corpus(dev_file)(nlp))
    scores = nlp.evaluate(examples)
    assert 100 * scores["all_tags_acc"] == pytest.approx(
        task.evaluate(task.read(dev_file))["score"]
    )
    tagged = [Example(nlp(example.predicted), example.reference) for example in examples]
    for name in ("pos", "tag"):
        theirs = spacy.scorer.Scorer.score_token_attr(tagged, name)
        assert scores[f"{name}_acc"] == pytest.approx(theirs[f"{name}_acc"])


def test_a_word_that_the_tokenizer_missed_is_wrong(nlp):
    gold = Doc(nlp.vocab, ["The", "sea", "bird"], [True, False, False], pos=["DET", "NOUN", "NOUN"])
    assert nlp.evaluate([Example(nlp.make_doc(gold.text), gold)])["pos_acc"] == pytest.approx(1 / 3)


def test_spacy_alone_does_not_import_transformers(python):
    entry_points = importlib.metadata.distribution("spacy-nnlp").entry_points
    modules = ", ".join(entry.module for entry in entry_points)
    code = f"import sys, spacy; spacy.blank('en'); import {modules}; print(*sys.modules)"
    assert not {"transformers", "hf_models", "numba"} & set(python("-c", code).split())


def test_tagging_needs_no_training_libraries(trained, python):
    code = "import sys, spacy; spacy.load(sys.argv[1])('Hi'); print(*sys.modules)"
    imported = set(python("-c", code, trained).split())
    assert not {"evaluate", "datasets", "transformers.trainer"} & imported


def test_every_entry_point_resolves():
    for entry in importlib.metadata.distribution("spacy-nnlp").entry_points:
        if entry.name.startswith("nnlp."):
            assert spacy.registry.get(entry.group.partition("_")[2], entry.name) is entry.load()
