import pytest

from hf_models import InputError, TaggerConfig, TaggingTask, read_conllu
from hf_models.models.tagger.features import contract
from hf_models.models.tagger.tagset import Tagset, learn_tagset


def tagset_of(sentences):
    return Tagset(TaggerConfig(**learn_tagset(sentences, 64)))


@pytest.mark.parametrize(
    ("row", "columns"),
    [("1 a NOUN", ("upos",)), ("1 a _ NN A=1", ("xpos", "feats")), ("1 a _ _ N;SG", ("feats",))],
)
def test_columns_are_those_of_the_corpus(write_conllu, row, columns):
    assert tagset_of(read_conllu(write_conllu([row]))).columns == columns


def test_a_corpus_without_tags_is_refused(write_conllu):
    with pytest.raises(InputError, match="no tags"):
        tagset_of(read_conllu(write_conllu(["1 a"])))


def test_a_partial_tag_stands_for_the_tags_that_fit_it(write_conllu):
    rows = ["1 a NOUN NN", "2 b NOUN NNS", "3 c VERB VB", "4 d NOUN", "5 e", "6 f ADJ"]
    (sentence,) = read_conllu(write_conllu(rows))
    tagset = tagset_of([sentence])
    assert tagset.tags == [("NOUN", "NN"), ("NOUN", "NNS"), ("VERB", "VB"), ("ADJ", "")]
    noun, unknown = (tagset.tag_sets[label - 4] for label in tagset.labels(sentence)[3:5])
    assert noun.tolist() == [True, True, False, False]
    assert unknown.all()


@pytest.mark.parametrize("limit", [1, 2, 10, 30, 1000])
def test_states_cover_the_tags_within_the_limit(sentences, limit):
    fields = learn_tagset(sentences, limit)
    assert len(fields["state_sizes"]) <= limit
    assert sum(fields["state_sizes"]) == len(fields["id2label"]) == len(tagset_of(sentences).tags)


def test_tags_share_the_weights_of_common_attributes(write_conllu):
    rows = ["1 a NOUN _ Case=Nom|Number=Sing", "2 b ADJ _ Case=Nom", "3 c VERB _ Mood=Imp"]
    noun, adjective, verb = map(set, tagset_of(read_conllu(write_conllu(rows))).attributes())
    assert len(noun & adjective) == 1
    assert not noun & verb


def test_a_contraction_is_tagged_as_its_main_word(write_conllu):
    rows = ["1-2 du", "1 de ADP", "2 le DET", "3-4 lechat", "3 le DET", "4 chat NOUN", "5 . PUNCT"]
    (sentence,) = read_conllu(write_conllu(rows))
    contracted = contract(sentence, sentence["contractions"])
    assert contracted["words"] == ["du", "lechat", "."]
    assert contracted["upos"] == ["ADP", "NOUN", "PUNCT"]
    features = TaggingTask.build([sentence]).training_set([sentence])
    assert {len(features[0]["labels"]) for _ in range(60)} == {3, 5}
