import gzip
import math
import random
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path

import kenlm
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from hf_models import InputError, NgramTask

WORDS = [f"w{i}" for i in range(200)]
DRAW = random.Random(0)
ZIPF = [
    DRAW.choices(WORDS, [1 / (i + 1) ** 1.5 for i in range(200)], k=DRAW.randint(1, 12))
    for _ in range(450)
]
TRAIN, TEST = ZIPF[:400], [*ZIPF[400:], ["w0", "new", "w1", "newer"], []]
ARPA = """\\data\\
ngram 1=5
ngram 2=3

\\1-grams:
-0.7\tb\t-0.1
-99\t<s>\t-0.3
-0.5\t</s>
-0.4\ta\t0.2
-2\t<unk>

\\2-grams:
-0.2\ta b
-0.1\t<s> a
-0.3\tb </s>

\\end\\
"""
corpora = st.lists(
    st.lists(st.sampled_from(["a", "b", "c", "<unk>", "<s>"]), min_size=1, max_size=6), max_size=8
)


def kneser_ney(sentences, order):
    """P(word | history), written straight from Chen and Goodman's definition."""
    marked = [("<s>", *words, "</s>") for words in sentences]
    raw = Counter(
        s[i : i + n] for s in marked for n in range(1, order + 1) for i in range(len(s) - n + 1)
    )
    preceded = Counter(gram[1:] for gram in raw)
    counts = {
        g: raw[g] if len(g) == order or g[0] == "<s>" else preceded[g] for g in raw if g != ("<s>",)
    }
    tallies = Counter((len(gram), count) for gram, count in counts.items())

    def discount(n, count):
        k, y = min(count, 3), tallies[n, 1] / (tallies[n, 1] + 2 * tallies[n, 2])
        return k and k - (k + 1) * y * tallies[n, k + 1] / tallies[n, k]

    def probability(word, history):
        lower = (
            probability(word, history[1:])
            if history
            else 1 / (sum(len(g) == 1 for g in counts) + 1)
        )
        seen, n = (
            [count for gram, count in counts.items() if gram[:-1] == history],
            len(history) + 1,
        )
        own = counts.get((*history, word), 0)
        spare = sum(discount(n, count) for count in seen)
        return (own - discount(n, own) + spare * lower) / sum(seen) if seen else lower

    return probability


def assert_equals_kenlm(task, path, sentences):
    theirs = kenlm.Model(str(path))
    wanted = [event for words in sentences for event in theirs.full_scores(" ".join(words))]
    logprobs, is_unknown = task.predict(sentences)
    assert logprobs / math.log(10) == pytest.approx([event[0] for event in wanted], abs=1e-5)
    assert is_unknown.tolist() == [event[2] for event in wanted]


@pytest.fixture
def arpa(tmp_path):
    def write(text, name="model.arpa"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize("order", [1, 2, 4])
def test_it_equals_the_definition(order, caplog):
    probability, wanted = kneser_ney(TRAIN, order), []
    for words in TEST[-12:]:
        marked = ("<s>", *words, "</s>")
        wanted += [
            probability(marked[i], marked[max(i + 1 - order, 0) : i]) for i in range(1, len(marked))
        ]
    found = NgramTask.build(TRAIN, order=order).predict(TEST[-12:]).logprobs
    assert np.exp(found) == pytest.approx(wanted, rel=1e-5)
    assert not caplog.text


def test_maximum_likelihood():
    task = NgramTask.build(["a b", "a c", "a b"], order=2, smoothing="none")
    assert np.exp(task.predict([["a", "b"], ["b"]]).logprobs) == pytest.approx([1, 2 / 3, 1, 0, 1])
    assert task.evaluate(["b a"])["score"] == math.inf
    assert NgramTask.build(["a b", "a c"], min_count=2, smoothing="none").sample() == [["a"]]


@given(corpora, st.integers(1, 9), st.sampled_from(["kneser-ney", "none"]), st.integers(1, 2))
def test_distributions_sum_to_one_and_agree_with_scores(corpus, order, smoothing, min_count):
    task = NgramTask.build(
        [["a", "a"], *corpus], order=order, smoothing=smoothing, min_count=min_count
    )
    sentences = [*corpus[:2], ["c", "a", "new", "b", "a"]]
    ids = torch.from_numpy(task.tokenizer.stream(sentences).ids)[None]
    logits = task.model(ids).logits[0]
    torch.testing.assert_close(logits.exp().sum(dim=1), torch.ones(len(logits)))
    places = (ids[0, 1:] != 1).nonzero()[:, 0]
    torch.testing.assert_close(
        logits[places, ids[0, places + 1]], task.model.log_probs(ids[0], places)
    )


@pytest.mark.parametrize(
    "corpus",
    [
        ["a b", "b c", "c d", "d a"],
        ["a b c d"] * 5,
        list(map(list, ["characters", "have", "few", "kinds"] * 9)),
    ],
    ids=["four lines", "no singletons", "characters"],
)
def test_it_says_when_it_falls_back_on_default_discounts(corpus, caplog):
    task = NgramTask.build(corpus)
    assert "default discounts" in caplog.text
    assert sum(chance for _, chance in task.next_words("a", 100)) == pytest.approx(1)


@pytest.mark.parametrize("order", [2, 5])
def test_kenlm_scores_what_we_write_and_we_read_it_back(tmp_path, order):
    task = NgramTask.build(TRAIN, order=order)
    task.write_arpa(tmp_path / "ours.arpa")
    task.write_arpa(tmp_path / "ours.arpa.gz")
    assert (
        gzip.decompress((tmp_path / "ours.arpa.gz").read_bytes())
        == (tmp_path / "ours.arpa").read_bytes()
    )
    for model in (task, NgramTask.from_arpa(tmp_path / "ours.arpa.gz")):
        assert_equals_kenlm(model, tmp_path / "ours.arpa", TEST)


@pytest.mark.parametrize(
    "text",
    [
        ARPA,
        ARPA.replace("-0.7\tb", "-99\tb"),
        ARPA.replace("-2\t<unk>\n", "").replace("-0.7", "-2\t<UNK>\n-0.7"),
        ARPA.replace("-2\t<unk>\n", "").replace("1=5", "1=4"),
    ],
)
def test_we_score_another_programs_file_as_kenlm_does(arpa, text):
    path = arpa(text)
    assert_equals_kenlm(NgramTask.from_arpa(path), path, [["a", "b"], ["b", "a", "x", "a"], []])


def test_arpa_as_people_save_it(arpa):
    wanted = NgramTask.from_arpa(arpa(ARPA)).score(["a b a"])
    for text in (
        "\ufeff" + ARPA.replace("\n", "\r\n \r\n"),
        "Made by X\n" + ARPA.replace("\t", "  ").strip(),
    ):
        assert NgramTask.from_arpa(arpa(text)).score(["a b a"]) == wanted


def test_literal_marks_stay_text(tmp_path):
    task = NgramTask.build([["a", "<s>", "b c", "</s>", "d"]] * 2, order=2)
    assert task.next_words(["<s>"], 1)[0][0] == "b c"
    task.write_arpa(tmp_path / "out")
    found = NgramTask.from_arpa(tmp_path / "out").score(["a \\<s> b_c"])[0]["logprobs"]
    assert found == pytest.approx(task.score([["a", "<s>", "b c"]])[0]["logprobs"], abs=1e-5)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\end\\\n", "", "line 16: the file ends where"),
        (
            ARPA[ARPA.index("-0.3\tb") :],
            "",
            "line 14: the file ends after 2 of the header's 3 2-grams",
        ),
        ("ngram 1=5", "ngram 1=4", "line 12: the section ends after 5 of the header's 4"),
        ("-0.2\ta b", "-0.2\ta", "line 13: this is not a log-probability, 2 words"),
        ("-0.2\ta b", "high\ta b", "line 13: this is not a log-probability"),
        ("-0.2\ta b", "0.2\ta b", "line 13: a logarithm is too large"),
        ("-0.2\ta b", "-0.2\ta z", "line 13: the word 'z' is not among the 1-grams"),
        ("-0.2\ta b", "-0.2\tb </s>", "line 15: this n-gram is listed twice"),
        ("-0.5\t</s>", "-0.5\tc", "line 12: the 1-grams above lack </s>"),
        ("\\2-grams:", "\\3-grams:", "line 12: this is"),
        ("\\data\\", "", "has no line"),
    ],
)
def test_a_damaged_file_gets_an_error_with_its_line(arpa, old, new, message):
    with pytest.raises(InputError, match=message):
        NgramTask.from_arpa(arpa(ARPA.replace(old, new)))


@given(st.integers(0, len(ARPA)), st.integers(0, 12), st.text("ab-.019e \t\n\\", max_size=4))
def test_any_damage_gives_a_model_or_an_error(tmp_path_factory, place, cut, damage):
    path = tmp_path_factory.getbasetemp() / "damaged.arpa"
    path.write_text(ARPA[:place] + damage + ARPA[place + cut :])
    with suppress(InputError):
        assert not np.isnan(NgramTask.from_arpa(path).predict([["a", "b", "x"]]).logprobs).any()


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_saved_model_is_memory_mapped_and_can_be_saved_over(tmp_path):
    NgramTask.build(TRAIN).save_pretrained(tmp_path)
    task = NgramTask.from_pretrained(tmp_path)
    lines = Path("/proc/self/maps").read_text().splitlines()
    ranges = [
        [int(end, 16) for end in line.split()[0].split("-")]
        for line in lines
        if str(tmp_path) in line
    ]
    for tensor in task.model.state_dict().values():
        assert any(start <= tensor.data_ptr() < end for start, end in ranges)
    wanted = task.score(TEST)
    NgramTask.build(["a b"]).save_pretrained(tmp_path)
    assert task.score(TEST) == wanted
