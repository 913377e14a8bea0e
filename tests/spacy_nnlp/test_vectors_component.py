import pickle
import unicodedata

import numpy as np
import pytest
import spacy
from spacy.ml.staticvectors import StaticVectors

from hf_models import InputError, train_vectors

TEXTS = ["Dogs bark.", "", "\n\n", "Cats nap, and the KiNg has tea."]


@pytest.fixture(scope="module")
def with_ngrams(train_on_topics):
    return train_on_topics("word2vec", "--set=max_ngram=5")


@pytest.fixture(params=["trained_vectors", "with_ngrams"])
def folder(request):
    return request.getfixturevalue(request.param)


def test_tokens_have_the_models_vectors_with_or_without_the_component(folder):
    words, nlp = ["king", "KiNg", "CAFÉ", "cofee"], spacy.load(folder)
    wanted = nlp.get_pipe("nnlp_vectors").task.word_vectors(words)
    assert wanted[:3].all()
    for loaded in (nlp, spacy.load(folder, exclude=["nnlp_vectors"])):
        found = [token.vector for token in loaded(" ".join(words))]
        np.testing.assert_allclose(found, wanted, atol=1e-6)


def test_similarity_and_spans(trained_vectors):
    nlp = spacy.load(trained_vectors)
    doc = nlp("Dogs bark at the king and queen " + unicodedata.normalize("NFD", "café"))
    assert doc[:2].vector.tolist() == nlp("dogs bark").vector.tolist()
    assert doc[:2].similarity(nlp("cats")) > 0.8 > doc[:2].similarity(doc[4:7])
    assert doc[4].similarity(doc[6]) > 0.8
    assert doc[-1].vector.tolist() == nlp.vocab["café"].vector.tolist()
    assert (doc[2].is_oov, doc[2].has_vector, doc[0].has_vector) == (True, False, True)
    mean = spacy.load(trained_vectors, config={"components.nnlp_vectors.pooling": "mean"})(
        "king tea"
    )
    np.testing.assert_allclose(mean.vector, (mean[0].vector + mean[1].vector) / 2, atol=1e-6)


def test_another_pipeline_takes_them_as_static_vectors(folder, tmp_path):
    nlp = spacy.blank("en", config={"initialize": {"vectors": str(folder)}})
    nlp.initialize()
    nlp.to_disk(tmp_path)
    layer = StaticVectors(nO=4).initialize([nlp("king")])
    wanted = layer.predict([nlp("king queen")]).data
    assert wanted.all()
    np.testing.assert_array_equal(layer.predict([spacy.load(tmp_path)("KING Queen")]).data, wanted)


def test_added_words_and_the_case_rule_survive_saving(trained_vectors, tmp_path):
    nlp = pickle.loads(pickle.dumps(spacy.load(trained_vectors)))
    nlp.vocab.set_vector("novel", np.ones(16, np.float32))
    nlp.to_disk(tmp_path)
    for exclude in ([], ["nnlp_vectors"]):
        assert all(
            token.vector.all() for token in spacy.load(tmp_path, exclude=exclude)("Novel KING")
        )


def test_usual_casings_outlast_the_component(trained_vectors, tmp_path):
    spacy.load(trained_vectors, exclude=["nnlp_vectors"]).to_disk(tmp_path)
    assert all(token.has_vector for token in spacy.load(tmp_path)("king King KING"))


def test_further_training_reaches_the_tokens(folder, topic_texts):
    nlp, word = spacy.load(folder), unicodedata.normalize("NFD", "café")
    task = nlp.get_pipe("nnlp_vectors").task
    train_vectors(task, topic_texts, epochs=1)
    np.testing.assert_allclose(nlp(word)[0].vector, task.word_vectors([word])[0], atol=1e-6)


def test_a_cased_model_stays_cased(train_on_topics):
    doc = spacy.load(train_on_topics("word2vec", "--set=lowercase=false"))("king King KING")
    assert [token.has_vector for token in doc] == [True, True, False]
    assert doc[0].vector.tolist() != doc[1].vector.tolist()


def test_from_pretrained_takes_either_kind_but_spares_other_vectors(trained_paragraphs):
    nlp = spacy.blank("en")
    nlp.vocab.set_vector("theirs", np.ones(3, np.float32))
    pipe = nlp.add_pipe("nnlp_vectors")
    with pytest.raises(InputError, match="has other vectors"):
        pipe.from_pretrained(trained_paragraphs / "nnlp_vectors")
    nlp.vocab.reset_vectors(width=0)
    pipe.from_pretrained(trained_paragraphs / "nnlp_vectors")
    assert nlp("tea").vector.tolist() == spacy.load(trained_paragraphs)("tea").vector.tolist()
    assert nlp("tea")[0].vector.all()


@pytest.mark.parametrize(
    ("method", "model"), [("fork", "trained_paragraphs"), ("spawn", "trained_vectors")]
)
def test_two_processes(request, in_processes, method, model):
    found = "[doc.vector.tolist(), doc[:2].vector.tolist(), doc.user_data]"
    one, two = in_processes(method, request.getfixturevalue(model), TEXTS, found)
    assert one == two
    assert [any(vector) for vector, *_ in one] == [True, False, False, True]
