import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoTokenizer

from hf_models.tokenization.pieces import PieceReader, framed
from hf_models.tokenization.windows import MARGIN, overlapping, paired
from hf_models.tokenization.word_pieces import learn_word_pieces

lengths, sizes = st.integers(0, 3000), st.integers(4, 600)


@given(lengths, sizes)
def test_windows_keep_everything_once_with_context_around_it(length, size):
    items, windows = range(length), overlapping(length, size)
    assert [i for w in windows for i in items[w.read][w.kept()]] == list(items)
    margin = min(MARGIN, size // 4)
    for start, end, keep_from, keep_to in windows:
        assert end - start <= size
        assert start <= max(keep_from - margin, 0)
        assert end >= min(keep_to + margin, length)


@given(lengths, lengths, st.integers(8, 600))
def test_paired_windows_fit_together_and_cover_both(first, second, size):
    pairs = paired([first, second], size)
    assert all(sum(w.end - w.start for w in pair) <= size for pair in pairs)
    for side, length in zip(zip(*pairs, strict=True), (first, second), strict=True):
        assert {i for w in side for i in range(w.start, w.end)} == set(range(length))


@pytest.fixture(params=["bert", "roberta"])
def tokenizer(request, checkpoints):
    return AutoTokenizer.from_pretrained(checkpoints[request.param])


@pytest.mark.parametrize("texts", [["Dogs  bark."], ["Who?", "Anna did."], [""]])
def test_framed_pieces_are_the_tokenizer_s_own(tokenizer, texts):
    reader = PieceReader(tokenizer.backend_tokenizer.to_str())
    row = framed(reader.frame(len(texts)), *(reader.cut(text).ids for text in texts))
    expected = tokenizer(*texts, return_token_type_ids=True)
    assert (row.ids.tolist(), row.types.tolist()) == (expected.input_ids, expected.token_type_ids)


def test_a_special_token_in_text_stays_text(tokenizer):
    cut = PieceReader(tokenizer.backend_tokenizer.to_str()).cut(f"a {tokenizer.sep_token} b")
    assert tokenizer.sep_token_id not in cut.ids


def test_pieces_are_matched_to_the_words_that_they_overlap(tokenizer):
    text, spans = "Dogs\n\ndon't barking", [(0, 4), (6, 8), (8, 11), (12, 19)]
    cut = PieceReader(tokenizer.backend_tokenizer.to_str()).cut(text)
    for (start, end), (first, stop) in zip(spans, cut.overlapping(spans), strict=True):
        touching = [i for i, (a, b) in enumerate(cut.spans) if a < end and b > start]
        assert list(range(first, stop)) == touching


def test_a_vocabulary_is_the_same_each_time(topic_texts):
    first, second = (learn_word_pieces(topic_texts, 100, False).get_vocab() for _ in range(2))
    assert first == second
