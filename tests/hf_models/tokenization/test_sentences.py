import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_models.tokenization.sentences import find_sentences, halve

texts = st.text(' \n.?,。"aA1\u2028', max_size=30)


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dogs bark.", "Do cats?", '"No!"', "Well..."],
        ["Dr. J. Smith left the U.S. Army.", "It cost 3.50, i.e. little."],
        ["Am 3. Mai kam z.B. Anna.", "Sie rief „Halt!“ und ging."],
        ["He said no.", "She wears 12.", "See No. 5.", "I can't.", "3. Go."],
        ["men sit.", "a dog runs, e.g. here.", "why?"],
        ["猫在睡觉。", "狗呢？"],
    ],
)
def test_sentences(sentences):
    text = " ".join(sentences)
    assert [text[start:end] for start, end in find_sentences(text)] == sentences


def assert_covers(text, spans):
    parts = [text[start:end] for start, end in spans]
    assert all(part and part == part.strip() and len(part.splitlines()) == 1 for part in parts)
    assert "".join("".join(parts).split()) == "".join(text.split())


@given(texts)
def test_nothing_but_white_space_is_left_out(text):
    assert_covers(text, find_sentences(text))
    for start, end in find_sentences(text):
        if end - start > 1:
            halves = halve(text, start, end)
            assert len(halves) == 2
            assert_covers(text[start:end], [(a - start, b - start) for a, b in halves])
