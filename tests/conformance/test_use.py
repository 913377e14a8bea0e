"""Every kind of model gives the same results, however it is called, copied or batched."""

import json
import pickle
import re
import unicodedata
from dataclasses import dataclass
from operator import itemgetter

import numpy as np
import pytest
import spacy
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from transformers import pipeline

from hf_models.models.kinds import KINDS

EDGES = itemgetter("start", "end")
TEXTS = ["Dogs bark.", "", "\n\n", "Cats  nap,\ndon't they?", "Zoë " * 40]
labellers = pytest.mark.parametrize("name", ["tagger", "ner"])
every_kind = pytest.mark.parametrize("name", KINDS)


def annotations(docs):
    return list(map(annotation, docs))


def annotation(doc):
    if "nnlp.answerer" in doc.user_data:
        span = doc._.answer("Who naps?")
        return span and (span.start, span.end, Near(span._.confidence))
    if doc.cats or doc.tensor.size:
        return list(doc.cats), Near([*doc.cats.values(), *doc.tensor.ravel()])
    return (
        doc.to_json(),
        sorted(doc.user_data.items(), key=repr),
        [part.vector.tolist() for part in (doc, doc[:2], *doc)],
    )


@dataclass
class Near:
    """Padding changes the order of torch's sums."""

    values: object

    def __eq__(self, other):
        return self.values == pytest.approx(other.values, abs=2e-3)


def test_alone_equals_batched(untrained):
    assert annotations(untrained.pipe(TEXTS)) == annotations(map(untrained, TEXTS))


def as_input(name, text):
    asked = {
        "qa": {"question": "Who?", "context": text},
        "choice": {"prompt": text, "choices": ["tea", "the dog", "Zoë"][: 2 + len(text) % 2]},
    }
    return asked.get(name, text)


def leaves(value):
    if isinstance(value, dict):
        value = list(value.values())
    is_nested = isinstance(value, list | np.ndarray)
    return [leaf for part in value for leaf in leaves(part)] if is_nested else [value]


@every_kind
def test_a_pipeline_gives_the_same_alone_batched_streamed_and_reloaded(name, kind, task, tmp_path):
    task.model.eval()
    task.save_pretrained(tmp_path)
    model = task.model.base_model if kind.factory == "nnlp_encoder" else task.model
    run = pipeline(kind.pipeline_task, model=model, tokenizer=task.tokenizer)
    reloaded = pipeline(kind.pipeline_task, model=str(tmp_path))
    inputs = [as_input(name, text) for text in TEXTS]
    for found in (map(run, inputs), run(one for one in inputs), reloaded(inputs)):
        assert Near(leaves(list(found))) == Near(leaves(run(inputs)))


def test_long_texts_are_read_and_change_no_other(untrained):
    long = ["Anna" + "\n" * 1000 + "Omar", "tea " * 250 + "x" * 200_000, "the dog " * 2500]
    docs = list(untrained.pipe([*long, *TEXTS]))
    assert annotations(docs[len(long) :]) == annotations(untrained.pipe(TEXTS))
    assert "nan" not in re.findall(r"\w+", repr(annotations(docs[: len(long)])))


class LargestTensor(TorchDispatchMode):
    size = 0

    def __torch_dispatch__(self, operation, types, arguments=(), options=None):
        result = operation(*arguments, **(options or {}))
        self.size = max(self.size, result.numel() if torch.is_tensor(result) else 0)
        return result


@pytest.mark.parametrize("long", ["x" * 200_000, "the dog " * 2500], ids=["token", "sentence"])
def test_short_texts_are_not_padded_to_a_long_one(untrained, long):
    def largest(texts):
        with LargestTensor() as mode:
            annotations(untrained.pipe(texts))
        return mode.size

    short = ["tea with milk and sugar for the old king too"] * 50
    apart = largest([long]) + largest(short)
    assert largest([long, *short]) <= 3 * apart


def test_two_processes_equal_one(untrained):
    def values(docs):
        return json.loads(json.dumps(annotations(docs), default=repr))

    alone = list(untrained.pipe(TEXTS, batch_size=1))
    assert values(untrained.pipe(TEXTS, n_process=2, batch_size=1)) == values(alone)


def test_the_command_takes_the_pipeline_or_the_model_alone(name, untrained, nnlp, tmp_path):
    untrained.to_disk(tmp_path)
    # A Transformer saves no rules, and so its words are those of any language.
    texts = [text.replace("n't", "") for text in TEXTS] if name in ("bert", "xlm") else TEXTS
    records = (as_input(name, text) for text in texts)
    lines = (json.dumps({"text": one} if isinstance(one, str) else one) for one in records)
    (tmp_path / "in.jsonl").write_text("\n".join(lines))
    whole, bare = (
        nnlp("apply", folder, tmp_path / "in.jsonl", "--format=jsonl").stdout
        for folder in (tmp_path, tmp_path / "ours")
    )
    assert whole.count("\n") == len(TEXTS)
    assert whole == bare


def test_reloaded_equals_original(untrained, tmp_path):
    untrained.to_disk(tmp_path)
    from_bytes = spacy.util.load_model_from_config(untrained.config).from_bytes(
        untrained.to_bytes()
    )
    sourced = spacy.blank("en")
    sourced.add_pipe("ours", source=spacy.load(tmp_path))
    for copy in (spacy.load(tmp_path), from_bytes, pickle.loads(pickle.dumps(untrained)), sourced):
        assert annotations(copy.pipe(TEXTS)) == annotations(untrained.pipe(TEXTS))
    assert {path.suffix for path in (tmp_path / "ours").iterdir()} <= {
        ".json",
        ".safetensors",
        ".md",
        ".py",
    }


def test_spacy_equals_the_pipeline(kind, untrained, tmp_path):
    untrained.to_disk(tmp_path)
    run = pipeline(kind.pipeline_task, model=str(tmp_path / "ours"))
    if kind.factory == "nnlp_qa":
        for doc in untrained.pipe(TEXTS):
            span, found = doc._.answer("Who?"), run("Who?", doc.text)
            assert span == (doc.char_span(*EDGES(found), alignment_mode="expand") or None)
        return
    if kind.factory == "nnlp_encoder":
        doc = untrained("dog")  # One word, and one piece between any special tokens.
        (rows,) = run(doc.text)
        pieces = rows[1:-1] or rows
        assert Near(doc.tensor[0]) == Near(np.mean(pieces, axis=0))
        return
    theirs = run(TEXTS, top_k=None) if kind.factory == "nnlp_textcat" else run(TEXTS)
    if kind.factory == "nnlp_textcat":
        for doc, found in zip(untrained.pipe(TEXTS), theirs, strict=True):
            assert doc.cats == pytest.approx(
                {one["label"]: one["score"] for one in found}, abs=1e-3
            )
    elif kind.factory == "nnlp_vectors":
        np.testing.assert_array_equal([doc.vector for doc in untrained.pipe(TEXTS)], theirs)
    elif kind.factory == "nnlp_lm":
        assert [doc._.logprob for doc in untrained.pipe(TEXTS)] == [t["logprob"] for t in theirs]
    elif kind.factory == "nnlp_translator":
        assert list(map(untrained.get_pipe("ours").totals, untrained.pipe(TEXTS))) == theirs
    else:
        assert list(map(untrained.get_pipe("ours").annotations, untrained.pipe(TEXTS))) == theirs


@labellers
def test_alternatives_agree_everywhere_and_start_with_the_best(kind, untrained, tmp_path):
    untrained.to_disk(tmp_path)
    tag = pipeline(kind.pipeline_task, model=str(tmp_path / "ours"))
    nlp = spacy.load(tmp_path, config={"components.ours.n_best": 3})
    pipe, rankings = nlp.get_pipe("ours"), tag(TEXTS, n_best=3)
    assert [doc._.get(pipe.alternatives_name) for doc in nlp.pipe(TEXTS)] == rankings
    assert list(map(len, rankings)) == [3, 1, 1, 3, 3]
    for ranking, best in zip(rankings, tag(TEXTS), strict=True):
        unscored = [{key: one[key] for key in one if key != "score"} for one in best]
        assert ranking[0][pipe.task.annotation_name] == unscored
        assert all(ranking[0]["score"] <= one["score"] + 1e-6 for one in best)


def test_accents_may_be_written_apart(name, untrained):
    composed, apart = (
        untrained(unicodedata.normalize(form, "Zoë's café")) for form in ("NFC", "NFD")
    )
    if name in ("tagger", "ner"):
        found = [[(t.tag_, t.ent_type_, t._.confidence) for t in doc] for doc in (composed, apart)]
    elif KINDS[name].factory in ("nnlp_lm", "nnlp_translator"):
        total = "translation" if name == "translator" else "logprob"
        found = [doc._.get(total) for doc in (composed, apart)]
    elif KINDS[name].factory == "nnlp_vectors":
        found = [doc.vector.tolist() for doc in (composed, apart)]
    else:
        found = annotations([composed, apart])
    assert found[0] == found[1]
