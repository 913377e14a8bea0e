import pytest

from hf_models import InputError, read_benchmark
from hf_models.corpora.similarity import Analogies, Pairs


@pytest.fixture
def read(tmp_path):
    def write_and_read(text):
        (tmp_path / "file").write_bytes(text.encode())
        return read_benchmark(tmp_path / "file")

    return write_and_read


@pytest.mark.parametrize(
    "text",
    [
        "old\tnew\t1.5\r\nsun\t10\t9\r\n",
        "\ufeffold new 1.5\n\nsun  10 9",
        "Our ratings;;\n;;\nWord 1;Word 2;Human (mean)\nold;new;1,5\nsun;10;9\n",
        'first,second,how alike\n"old","new","1.5"\n,,\nsun, 10, 9\n',
        "word1\tword2\tPOS\tSimLex999\tconc\nold\tnew\tA\t1.5\t2\nsun\t10\tN\t9\t3\n",
        "SCORE,SENTENCE1,SENTENCE2\n1.5,old,new\n9,sun,10\n",
        "# A comment\n1.5\told\tnew\n9\tsun\t10\n",
        "g\tf\t2012\t1\t1.5\told\tnew\ng\tf\t2012\t2\t9\tsun\t10\tsource\tsource\n",
    ],
)
def test_pairs_as_people_save_them(read, text):
    assert read(text) == Pairs(["old", "sun"], ["new", "10"], [1.5, 9])


def test_sentences_with_quotes(read):
    pairs = read('"Yes, he ""is""\nhere.",He is; so am I.,4\nA b c.,D e f.,0\n')
    assert pairs[:2] == (['Yes, he "is"\nhere.', "A b c."], ["He is; so am I.", "D e f."])
    assert read("# of us,All of us,3\nA b,C d,1\n").firsts == ["# of us", "A b"]
    assert read('"So, he said\tNo" way\t1\n').firsts == ['"So, he said']


@pytest.mark.parametrize("separator", " \t,;")
def test_analogies(read, separator):
    rows = [["Oslo", "Norway", "Rome", "Italy"], ["a", "b", "c", "d"]]
    assert read(": capitals\n" + "\n: more\n".join(map(separator.join, rows))) == Analogies(rows)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\tb\t1\nc\td\thigh\ne\tf\t2\n", "line 2: this is not two texts and a score"),
        ("a\t1\nc\td\t3\ne\tf\t2\n", "line 1: this is not two texts and a score"),
        ("a b c d\ne f g\nh i j k\n", "line 2: this is not four words"),
        ("This is only some plain text.\n", "holds no similarity scores or analogies"),
        ("take\tremove\tV\t6.8\n", "name the columns"),
        ("tiger\tcat\t7.3\t0.5\n", "name the columns"),
        ("", "holds no similarity scores or analogies"),
    ],
)
def test_a_bad_file_gets_a_clear_error(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)
