import pickle
import unicodedata

import pytest
from transformers import AutoTokenizer

from hf_models import InputError, WordCharTokenizer


@pytest.fixture
def tokenizer():
    words = ["café", "Café", "cafés", "a", "a", "hunter2"]
    return WordCharTokenizer.from_words(words, min_count=2, max_words=100)


def test_case_is_in_the_spelling_and_not_in_the_word_id(tokenizer):
    encoded = tokenizer(["café", "Café", "CAFÉ", "caFé"])
    assert encoded["input_ids"] == [[tokenizer.convert_tokens_to_ids("café")]] * 4
    assert len({tuple(spelling) for spelling in encoded["char_ids"]}) == 4


def test_decomposed_accents_read_as_composed(tokenizer):
    decomposed = unicodedata.normalize("NFD", "Café")
    assert tokenizer(decomposed) == tokenizer("Café")
    assert tokenizer.has_seen(decomposed)
    assert not tokenizer.has_seen("CAFÉ")


def test_unknown_characters_read_as_their_category(tokenizer):
    assert tokenizer("🙂") == tokenizer("☂") != tokenizer("ж")


def test_special_tokens_in_text_stay_text(tokenizer):
    encoded = tokenizer(["[PAD]", "20 000"], is_split_into_words=True)
    assert encoded["input_ids"] == [tokenizer.unk_token_id] * 2


def test_padding(tokenizer):
    batch = tokenizer(["a café.", ""], return_tensors="pt")
    assert batch["attention_mask"].tolist() == [[1, 1, 1], [0, 0, 0]]
    assert tokenizer(["a café.", ""], padding=True)["char_ids"] == batch["char_ids"].tolist()


def test_saved_and_pickled_copies_agree(tokenizer, tmp_path):
    text = "(A café, hunter2!)"
    expected = tokenizer(text)
    tokenizer.save_pretrained(tmp_path)
    for copy in (AutoTokenizer.from_pretrained(tmp_path), pickle.loads(pickle.dumps(tokenizer))):
        assert copy(text) == expected
        assert copy.has_seen("hunter2")
    assert not any("hunter2" in path.read_text() for path in tmp_path.iterdir())


def test_raw_text_needs_rules():
    tokenizer = WordCharTokenizer.from_words(["我"], 1, 10, splitting_rules=None)
    assert tokenizer(["我"], is_split_into_words=True)["input_ids"] == [2]
    with pytest.raises(InputError, match="pass lists of words"):
        tokenizer("我")
