import gzip
from contextlib import suppress

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st

from hf_models import InputError, read_vectors, write_vectors

WORDS = ["the", "Zoë", "10", "\xa0"]
VECTORS = np.random.default_rng(0).normal(size=(4, 3)).astype(np.float32)
CLEAN = b"2 2\na 1 -2.5\nb 3e-1 4\n"


@pytest.mark.parametrize("name", ["v.txt", "v.bin", "v.vec.gz"])
@pytest.mark.parametrize("binary", [False, True])
def test_gensim_reads_ours_and_we_read_its(tmp_path, name, binary):
    path = tmp_path / name
    write_vectors(path, WORDS, VECTORS, binary)
    theirs = KeyedVectors.load_word2vec_format(path, binary=binary)
    assert theirs.index_to_key == WORDS
    np.testing.assert_array_equal(theirs.vectors, VECTORS)
    ours = read_vectors(path)
    theirs.save_word2vec_format(str(path), binary=binary)
    for words, vectors in (ours, read_vectors(path)):
        assert words == WORDS
        np.testing.assert_array_equal(vectors, VECTORS)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN[4:],
        CLEAN.replace(b"\n", b" \r\n"),
        CLEAN.replace(b" ", b"\t").rstrip(),
        b"\xef\xbb\xbf" + CLEAN.replace(b"\n", b"\n \n"),
    ],
    ids=["GloVe", "fastText on Windows", "tabs", "mark and blank lines"],
)
def test_text_as_programs_save_it(tmp_path, content):
    (tmp_path / "v.TXT.GZ").write_bytes(gzip.compress(content))
    words, vectors = read_vectors(tmp_path / "v.TXT.GZ")
    assert (words, vectors.tolist()) == (["a", "b"], [[1, -2.5], [pytest.approx(0.3), 4]])


def test_words_with_spaces(tmp_path):
    (tmp_path / "v").write_text("a 1 2\n. . . 3 4\n")
    write_vectors(tmp_path / "out", *read_vectors(tmp_path / "v"), binary=False)
    assert (tmp_path / "out").read_text() == "2 2\na 1 2\n._._. 3 4\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a 1 2\nb 3\n", "line 2: the row has 1 values, but line 1 has 2"),
        (b"a 1 2\nb 3 4 5\n", "line 2: the row has 3 values"),
        (b"a 1 2\nb 3 c 4 5\n", "line 2: the row has 4 values"),
        (b"2 3" + CLEAN[3:], "line 2: the row has 2 values, but the header says 3"),
        (b"5" + CLEAN[1:], "line 1: the header says 5 words, but 2 follow"),
        (b"1" + CLEAN[1:], "the header says 1 words, but 2 follow"),
        (b"a 1,5 2\n", "line 1: '1,5' is no number"),
        (b"a nan 2\n", "line 1: a number is infinite or NaN"),
        (b"a,1,2\n", "line 1: this gives 0 dimensions"),
        (b"caf\xe9 1 2\n", "line 1: this is not UTF-8"),
        (b"", "has no vectors"),
        (b"999999999 1\na \0\0\0\0\n", "ends in vector 2"),
        (b"1 1\na \0\0\0\0\nb \0\0\0\0\n", "goes on after its last vector"),
        (b"\xba\x16\x4f\x2f\x0c\0\0\0\n\0\0", "whole fastText or gensim model"),
    ],
)
def test_a_bad_file_gets_a_clear_error(tmp_path, content, message):
    path = tmp_path / ("v.bin" if b"\0" in content else "v.txt")
    path.write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_vectors(path)


@given(st.integers(0, len(CLEAN)), st.binary(max_size=6), st.sampled_from(["v.txt", "v.bin"]))
def test_any_damage_gives_vectors_or_an_error(tmp_path_factory, place, damage, name):
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(CLEAN[:place] + damage + CLEAN[place + 1 :])
    with suppress(InputError):
        words, vectors = read_vectors(path)
        assert len(words) == len(vectors)
        assert np.isfinite(vectors).all()
