"""These run when NNLP_CORPORA names a folder laid out like the assets in project.yml."""

import json
import os
import re
from pathlib import Path

import pytest
import spacy
from transformers import pipeline

from hf_models import (
    ChoiceTask,
    NerTask,
    QaTask,
    TaggingTask,
    TextcatTask,
    Word2VecTask,
    metrics,
    read_benchmark,
    read_conllu,
)
from hf_models.corpora.segments import read_aligned
from hf_models.corpora.text import read_lines


@pytest.fixture
def corpora():
    if "NNLP_CORPORA" not in os.environ:
        pytest.skip("NNLP_CORPORA is not set")
    return Path(os.environ["NNLP_CORPORA"])


def labelled(task):
    return lambda path: [len(records := task.read(path)), task.count_words(records)]


def listed(read):
    return lambda path: [len(read(path))]


def plain(path):
    corpus = Word2VecTask.read(
        path, word_spans=lambda t: [m.span() for m in re.finditer(r"\S+", t)]
    )
    return [corpus.texts, corpus.words]


TAGS, ENTITIES = labelled(TaggingTask), labelled(NerTask)
LINES = listed(lambda path: read_aligned(path)[0])
PAIRS = listed(lambda path: read_benchmark(path)[0])
# A folder, its files, a reader, and the totals of what it counts.
COUNTS = [
    ("ud_english_ewt", "*", TAGS, [16_622, 254_818]),
    ("ud_german_gsd", "*", TAGS, [1776, 28_979]),
    ("german_gsd_unimorph", "*", TAGS, [3118, 58_627]),
    ("ud_german_lit", "*", TAGS, [1920, 40_450]),
    ("ud_turkish_imst", "*", TAGS, [5635, 58_096]),
    ("ud_french_sequoia", "*", TAGS, [3099, 70_545]),
    ("wnut17", "*", ENTITIES, [5690, 101_857]),
    ("uner_danish_ddt", "*", ENTITIES, [5512, 100_733]),
    ("uner_english_ewt", "*", ENTITIES, [4078, 50_246]),
    ("ewt_nner", "*", ENTITIES, [16_622, 254_856]),
    ("multi30k", "*.en*", LINES, [31_014]),
    ("multi30k", "*.fr*", LINES, [31_014]),
    ("multi30k", "*.de*", LINES, [31_014 + 1000]),  # The test set comes tokenised too.
    ("udhr_langid", "*", lambda path: [85 <= plain(path)[0] <= 100], [20]),
    ("wmt17_en_de", "*", LINES, [5 * 3004]),
    # Its published counts have an end for each of 44,836 lines, of which a third are blank.
    ("wikitext2", "*", lambda path: plain(path)[1:], [2_551_843 - 44_836]),
    ("news_1b", "*", plain, [276_072, 7_007_529]),
    ("word_eval", "EN-WS*", PAIRS, [353]),
    ("word_eval", "EN-SIMLEX*", PAIRS, [999]),
    ("word_eval", "questions*", PAIRS, [19_544]),
    ("stsb", "*", PAIRS, [8628]),
    ("sst2", "*", listed(TextcatTask.read), [9613]),
    ("squad", "*", listed(QaTask.read), [10_570]),
    ("xquad", "*", listed(QaTask.read), [2380]),
    ("codah", "*", listed(ChoiceTask.read), [2776]),
]


@pytest.mark.parametrize(
    ("folder", "pattern", "count", "totals"), COUNTS, ids=[c[0] for c in COUNTS]
)
def test_corpora_are_read_whole(corpora, folder, pattern, count, totals):
    if not (paths := list(corpora.glob(f"{folder}/{pattern}"))):
        pytest.skip(f"there is no {folder}/{pattern}")
    assert list(map(sum, zip(*map(count, paths), strict=True))) == totals


@pytest.fixture
def sequoia(corpora):
    folder = corpora / "ud_french_sequoia"
    return {split: next(folder.glob(f"*-{split}.conllu*")) for split in ("train", "dev")}


def test_a_brief_run_on_french(sequoia, nnlp, tmp_path):
    assert sum(len(sentence["words"]) for sentence in read_conllu(sequoia["train"])) == 50_502
    model = tmp_path / "fr"
    options = ["--lang=fr", "--set=epochs=3", "--set=evaluations=1"]
    assert nnlp("train", "tagger", sequoia["train"], "--output", model, *options).exit_code == 0
    assert json.loads(nnlp("evaluate", model, sequoia["dev"], "--json").stdout)["score"] > 92

    nlp = spacy.load(model)
    doc = nlp("Il parle du projet au maire.")
    assert [doc[2].pos_, doc[4].pos_] == ["ADP", "ADP"]
    lines = [line for _, line in read_lines(sequoia["dev"])]
    texts = [line.removeprefix("# text = ") for line in lines if line.startswith("# text = ")]
    theirs = pipeline("sequence-tagging", model=str(model / "nnlp_tagger"))(texts)
    assert list(map(nlp.get_pipe("nnlp_tagger").annotations, nlp.pipe(texts))) == theirs


@pytest.mark.parametrize(
    ("system", "bleu", "chrf"),
    [
        ("online-A.0", 20.8, 52.0),
        ("online-B.0", 26.7, 56.3),
        ("online-F.0", 15.5, 49.3),
        ("LIUM-NMT.4900", 26.6, 55.9),
    ],
)
def test_the_published_wmt17_scores(corpora, system, bleu, chrf):
    names = f"{system}.en-de", "reference.de"
    files = [next(corpora.glob(f"wmt17_en_de/newstest2017.{name}*"), None) for name in names]
    if not all(files):
        pytest.skip("The WMT17 outputs are not among the corpora")
    texts = dict(zip(("predictions", "references"), read_aligned(*files), strict=True))
    scores = [metrics.load(name).compute(**texts)["score"] for name in ("bleu", "chrf")]
    assert [round(score, 1) for score in scores] == [bleu, chrf]
