import json
import math
import pickle
from collections import Counter

import numpy as np
import pytest
import sentencepiece
import torch
from hypothesis import example, given
from hypothesis import strategies as st
from sentencepiece import sentencepiece_model_pb2
from transformers import AutoTokenizer

from hf_models import Bpe, InputError, Subwords, Unigram
from hf_models.ragged import Ragged
from hf_models.tokenization.subwords.alignment import PieceAligner
from hf_models.tokenization.subwords.notation import RESERVED
from hf_models.tokenization.subwords.scoring import score_subwords

ENGLISH = ["Anna and Boris met Marina in London.", "Marina sent Boris to London, not Berlin."]
RUSSIAN = ["Анна и Борис видят, что Марина летит в Лондон.", "Марина, Борис и Берлин <s> <0x41>"]
AWKWARD = [" ", "▁", "⟦", "⟧", "(", ")", "<s>", "</s>", "<0x41>", "<unk>", "\t", "\n", "é", "🙂"]
texts = st.text() | st.lists(st.sampled_from([*AWKWARD, *"aаЪʹ", "Анна", "Anna"])).map("".join)


@pytest.fixture(scope="module")
def corpus(sentences):
    return [" ".join(sentence["words"]) for sentence in sentences] + (ENGLISH + RUSSIAN) * 5


@pytest.fixture(scope="module")
def unigram(corpus):
    return Unigram.train(corpus, vocab_size=500)


@pytest.fixture(scope="module")
def bpe(corpus):
    return Bpe.train(corpus, vocab_size=500)


@pytest.fixture(scope="module", params=[(k, t) for k in (Bpe, Unigram) for t in (False, True)])
def folder(request, corpus, tmp_path_factory):
    kind, transliterate = request.param
    path = tmp_path_factory.mktemp("subwords")
    kind.train(iter(corpus), vocab_size=500, transliterate=transliterate).save_pretrained(path)
    return path


@pytest.fixture(scope="module")
def subwords(folder):
    return Subwords.from_pretrained(folder)


@pytest.fixture(scope="module")
def auto(folder):
    return AutoTokenizer.from_pretrained(folder)


def enumerate_segmentations(unigram, text):
    scores = dict(json.loads(unigram.tokenizer.backend_tokenizer.to_str())["model"]["vocab"])

    def ways(rest):
        if not rest:
            yield ()
        for size in range(1, len(rest) + 1):
            if rest[:size] in scores:
                yield from ((rest[:size], *tail) for tail in ways(rest[size:]))

    return {way: sum(map(scores.get, way)) for way in ways("▁" + text.replace(" ", "▁"))}


def assert_same_distribution(samples, expected):
    counts = Counter(map(tuple, samples))
    gaps = (abs(counts[way] / len(samples) - expected.get(way, 0)) for way in {*counts, *expected})
    assert max(gaps) < 0.015


@given(text=texts)
@example(text="<s>x  42\ty")
@example(text=" ▁ ▁▁a ")
@example(text="xАннаx«Анна» ⟦Анна⟧ Anna")
def test_any_text_round_trips(subwords, auto, text):
    ids = auto(text)["input_ids"]
    assert subwords.encode([text]) == [ids]
    assert auto.decode(ids) == text
    assert not set(ids) & set(auto.all_special_ids)
    assert subwords.decode([ids, *subwords.sample([text], seed=1)]) == [text, text]


@given(text=texts.filter(bool))
def test_each_character_gets_the_pieces_that_spell_it(subwords, text):
    (ids,) = subwords.encode([text])
    texts, ends = Ragged.of([ids, [], ids]), range(1, len(text) + 1)
    ranges = PieceAligner(subwords).ranges(texts, Ragged.of([ends, [], ends]))
    groups = [subwords.pieces(texts.values[start:stop]) for start, stop in ranges]
    groups, again = groups[: len(text)], groups[len(text) :]
    assert groups == again
    for character, group in zip(text, groups, strict=True):
        if character.isascii() and character.isalnum():
            assert any(character in piece or piece == f"<0x{ord(character):X}>" for piece in group)
    assert {piece for group in groups for piece in group} == set(subwords.pieces(ids))


def test_a_long_word_is_encoded_and_sampled(subwords):
    text = "Anna" * 25_000 + "Анна" * 25_000
    assert subwords.decode(subwords.sample([text])) == [text]


def test_the_tokenizer_loads_without_this_package(bpe, python, tmp_path):
    bpe.save_pretrained(tmp_path)
    code = "import sys, transformers as t; print(t.AutoTokenizer.from_pretrained(sys.argv[1])"
    ids = python("-c", code + ".encode('<s>x  42'))", tmp_path)
    assert [json.loads(ids)] == bpe.encode(["<s>x  42"])


def test_padding_in_the_tokenizer_does_not_reach_encode(subwords):
    before = subwords.encode(ENGLISH)
    subwords.tokenizer(ENGLISH, padding="max_length", truncation=True, max_length=3)
    assert pickle.loads(pickle.dumps(subwords)).encode(ENGLISH) == before


def test_samples_follow_the_seed_and_never_reach_inference(subwords, corpus, tmp_path):
    plain = subwords.encode(corpus)
    runs = []
    for _ in range(2):
        torch.manual_seed(3)
        runs.append([subwords.sample(corpus), subwords.sample(corpus)])
    assert runs[0] == runs[1]
    assert plain != runs[0][0] != runs[0][1]
    assert subwords.sample(corpus, seed=5) == subwords.sample(corpus, seed=5)
    subwords.save_pretrained(tmp_path)
    assert AutoTokenizer.from_pretrained(tmp_path)(corpus)["input_ids"] == plain


@pytest.mark.parametrize("kind", [Bpe, Unigram])
def test_training_is_repeatable(kind, corpus, bpe, unigram):
    first, again = bpe if kind is Bpe else unigram, kind.train(corpus[::-1], vocab_size=500)
    assert len(first.vocabulary) == 500
    assert first.tokenizer.backend_tokenizer.to_str() == again.tokenizer.backend_tokenizer.to_str()


@pytest.mark.parametrize("kind", [Bpe, Unigram])
def test_more_characters_than_room_and_no_spaces(kind):
    text = "".join(map(chr, range(0x4E00, 0x5000))) + "你好" * 50
    subwords = kind.train([text], vocab_size=300)
    assert len(subwords.vocabulary) <= 300
    assert "你" in subwords.vocabulary
    assert subwords.decode(subwords.encode([text])) == [text]


def test_common_words_are_whole_in_the_unigram_model():
    unigram = Unigram.train(["einem grünen Raum", "eine Frau"] * 50)
    assert unigram.pieces(unigram.encode(["einem Raum"])[0]) == ["▁einem", "▁Raum"]


def test_transliteration_shares_names():
    plain, joint = (Bpe.train((ENGLISH + RUSSIAN) * 2, transliterate=t) for t in (False, True))
    latin, cyrillic = map(joint.pieces, joint.encode(["Boris Marina", "Борис Марина"]))
    assert cyrillic == ["⟦", *latin] == ["⟦", "▁Boris", "▁Marina"]
    assert score_subwords(plain, ENGLISH, RUSSIAN)["shared_pieces"] == 0
    assert score_subwords(joint, ENGLISH, RUSSIAN)["shared_pieces"] >= 4


@given(text=st.lists(st.sampled_from(["the", "Anna", "s", " ", "old"]), max_size=4).map("".join))
def test_n_best_and_total_equal_enumeration(unigram, text):
    ways = enumerate_segmentations(unigram, text) if text else {(): 0}
    total = np.logaddexp.reduce(list(ways.values()))
    best = unigram.n_best(text, 20)
    assert unigram.logprobs([text]) == [pytest.approx(total)]
    assert [one["logprob"] for one in best] == pytest.approx(sorted(ways.values())[::-1][:20])
    assert len({tuple(one["ids"]) for one in best}) == len(best)
    assert ways[tuple(unigram.pieces(unigram.encode([text])[0]))] == pytest.approx(
        max(ways.values())
    )
    for one in best:
        assert one["probability"] == pytest.approx(math.exp(ways[tuple(one["pieces"])] - total))


@pytest.mark.parametrize("alpha", [0, 0.2, 1])
def test_samples_follow_the_enumerated_distribution(unigram, alpha):
    weights = {
        w: math.exp(alpha * s) for w, s in enumerate_segmentations(unigram, "the boats").items()
    }
    samples = map(unigram.pieces, unigram.sample(["the boats"] * 20_000, alpha=alpha, seed=0))
    total = sum(weights.values())
    assert_same_distribution(list(samples), {way: weights[way] / total for way in weights})


def test_the_unigram_model_equals_sentencepiece(unigram):
    proto = sentencepiece_model_pb2.ModelProto()
    proto.pieces.add(piece="<unk>", type=proto.SentencePiece.UNKNOWN)
    vocabulary = json.loads(unigram.tokenizer.backend_tokenizer.to_str())["model"]["vocab"]
    for piece, score in vocabulary[len(RESERVED) :]:
        proto.pieces.add(piece=piece, score=score)
    peer = sentencepiece.SentencePieceProcessor(model_proto=proto.SerializeToString())
    scores = dict(vocabulary)
    for text in ("the old boats", "Marina met"):
        theirs = [sum(map(scores.get, way)) for way in peer.nbest_encode_as_pieces(text, 500)]
        assert len(theirs) < 500
        assert [one["logprob"] for one in unigram.n_best(text, 500)] == pytest.approx(theirs)
        assert unigram.logprobs([text]) == [pytest.approx(np.logaddexp.reduce(theirs))]


def test_dropout_runs_from_plain_bpe_to_characters(bpe, corpus):
    assert bpe.sample(corpus, dropout=0) == bpe.encode(corpus)
    assert bpe.pieces(bpe.sample(["the old"], dropout=1)[0]) == list("▁the▁old")


@pytest.mark.parametrize("word", ["Marina", "slowly"])
def test_dropout_follows_the_papers_definition(bpe, word):
    model = json.loads(bpe.tokenizer.backend_tokenizer.to_str())
    ranks = {tuple(pair): rank for rank, pair in enumerate(model["model"]["merges"])}
    expected = Counter()

    def merge(pieces, chance):
        places = [i for i in range(len(pieces) - 1) if pieces[i : i + 2] in ranks]
        for i in sorted(places, key=lambda i: ranks[pieces[i : i + 2]]):
            merge((*pieces[:i], pieces[i] + pieces[i + 1], *pieces[i + 2 :]), chance * 0.7)
            chance *= 0.3
        expected[pieces] += chance

    merge(tuple("▁" + word), 1)
    samples = bpe.sample([word] * 20_000, dropout=0.3, seed=0)
    assert_same_distribution(list(map(bpe.pieces, samples)), expected)


def test_bad_input_is_refused(unigram, bpe, tmp_path):
    for call, message in [
        (lambda: Bpe.train(["", " "]), "no words"),
        (lambda: Bpe.train(["a"], vocab_size=100), "vocab_size=100"),
        (lambda: unigram.encode("a text"), "list of texts"),
        (lambda: unigram.sample(["a"], alpha=-1), "alpha"),
        (lambda: bpe.sample(["a"], dropout=2), "dropout"),
        (lambda: bpe.sample(["a"], alpha=1), "leave out alpha"),
        (lambda: bpe.decode([[-100, 500]]), "past the last"),
        (lambda: unigram.n_best(["a"], 1), "a text belongs"),
        (lambda: unigram.n_best("a", 0), "n_best"),
        (lambda: unigram.n_best("a " * 50_000, 1000), "too many"),
        (lambda: Subwords.from_pretrained(tmp_path), "no tokenizer.json"),
    ]:
        with pytest.raises(InputError, match=message):
            call()
