"""What every kind of model must do. A new kind adds a row to CORPORA.

Models of unlabelled text learn a toy corpus under every trainer in their own tests.
"""

import pickle
import unicodedata
from dataclasses import dataclass
from operator import itemgetter

import numpy as np
import pytest
import spacy
import torch
from spacy.training import Example
from thinc.api import Adam
from transformers import Trainer, TrainingArguments, pipeline

from hf_models.models import KINDS
from hf_models.settings import settings_of
from spacy_nnlp.corpus import corpus, entity_corpus
from spacy_nnlp.head_corpora import qa_corpus, textcat_corpus
from spacy_nnlp.parallel_corpus import parallel_corpus
from spacy_nnlp.text_corpus import text_corpus

CORPORA = {
    "tagger": ("sample/dev.conllu", corpus),
    "ner": ("sample/dev.iob2", entity_corpus),
    "word2vec": ("sample/dev.conllu", text_corpus),
    "doc2vec": ("sample/dev.conllu", text_corpus),
    "ngram": ("sample/dev.conllu", text_corpus),
    "soul": ("sample/dev.conllu", text_corpus),
    "translator": ("sample/dev.tsv", parallel_corpus),
    "elmo": ("sample/dev.conllu", text_corpus),
    "cove": ("sample/dev.tsv", parallel_corpus),
    "bert": ("sample/dev.conllu", text_corpus),
    "xlm": ("sample/dev.tsv", parallel_corpus),
    "textcat": (None, textcat_corpus),
    "qa": (None, qa_corpus),
}
# With these, the training of vectors draws nothing at random.
VECTOR_SETTINGS = {"dim": 8, "min_count": 1, "window": 1, "sample": 0, "objective": "hierarchical"}
SETTINGS = {
    "word2vec": VECTOR_SETTINGS,
    "doc2vec": VECTOR_SETTINGS,
    "ngram": {},
    "soul": {"dim": 8, "dropout": 0, "word_dropout": 0, "clustering": "frequency", "shortlist": 9},
    "translator": {
        "hidden_size": 32,
        "heads": 1,
        "encoder_layers": 1,
        "dropout": 0,
        "regularisation": 0,
    },
}
COMPONENTS = [name for name, kind in KINDS.items() if kind.factory]
# Masking is drawn at random, and the pretraining tests compare its loss with transformers' own.
NETWORKS = [name for name in COMPONENTS if name not in ("ngram", "bert", "xlm")]
EDGES = itemgetter("start", "end")
labellers = pytest.mark.parametrize("name", ["tagger", "ner"])
TEXTS = ["Dogs bark.", "", "\n\n", "Cats  nap,\ndon't they?", "Zoë " * 40]


@pytest.fixture(params=COMPONENTS)
def name(request):
    return request.param


@pytest.fixture
def kind(name):
    return KINDS[name]


@pytest.fixture
def path(name, root, head_files):
    return head_files.get(name) or root / CORPORA[name][0]


@pytest.fixture
def examples(name, path):
    return lambda nlp: list(CORPORA[name][1](path)(nlp))


@pytest.fixture
def untrained(name, kind, examples, tiny, tiny_encoders, checkpoints):
    """A pipeline with random weights."""
    nlp = spacy.blank("en")
    names = settings_of(kind.task.config_class)
    no_noise = {**tiny, **{n: 0 for n in names if n.endswith(("dropout", "rate"))}}
    settings = {**SETTINGS, **tiny_encoders, "qa": {"encoder": checkpoints["roberta"]}}
    model = {"@architectures": kind.architecture, "settings": settings.get(name, no_noise)}
    pipe = nlp.add_pipe(kind.factory, "ours", config={"model": model})
    nlp.initialize(lambda: examples(nlp))
    if "dim" in names:  # The output layer starts with all its rows alike.
        torch.nn.init.normal_(pipe.task.model.output.weight)
    return nlp


def annotations(docs):
    return list(map(annotation, docs))


def annotation(doc):
    if "nnlp.answerer" in doc.user_data:
        span = doc._.answer("Who naps?")
        return span and (span.start, span.end, Near(span._.confidence))
    if doc.cats or doc.tensor.size:
        return list(doc.cats), Near([*doc.cats.values(), *doc.tensor.ravel()])
    return doc.to_json(), doc.user_data, [part.vector.tolist() for part in (doc, doc[:2], *doc)]


@dataclass
class Near:
    """Padding changes the order of torch's sums."""

    values: object

    def __eq__(self, other):
        return self.values == pytest.approx(other.values, abs=2e-3)


def run_trainer(task, records, folder, **arguments):
    arguments = TrainingArguments(folder, use_cpu=True, save_strategy="no", **arguments)
    features = task.training_set(records)
    Trainer(task.model, arguments, data_collator=task.collator, train_dataset=features).train()


def test_alone_equals_batched(untrained):
    assert annotations(untrained.pipe(TEXTS)) == annotations(map(untrained, TEXTS))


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


@labellers
def test_calibration_changes_only_confidences_and_is_saved(kind, path, untrained, tmp_path):
    task, records = untrained.get_pipe("ours").task, kind.task.read(path)
    run_trainer(task, records[:4], tmp_path, max_steps=60, learning_rate=0.03)
    before = task.outcomes(records[4:])
    task.calibrate(records[4:])
    task.save_pretrained(tmp_path)
    after = kind.task.from_pretrained(tmp_path).outcomes(records[4:])
    assert [outcome[:5] for outcome in after] == [outcome[:5] for outcome in before]

    def wrongly_sure(outcomes):
        return sum(outcome.confidence for outcome in outcomes if not outcome.is_right)

    assert wrongly_sure(after) < 0.9 * wrongly_sure(before)


@pytest.mark.parametrize("name", [name for name in NETWORKS if name != "qa"])
def test_the_trainer_accumulates_to_one_large_batch(examples, untrained, tmp_path):
    """transformers' own head for answers lets padding into its loss, so it is left out."""
    original = untrained.get_pipe("ours").task
    records = untrained.get_pipe("ours").records_of(examples(untrained)) * 10
    tasks = [pickle.loads(pickle.dumps(original)) for _ in range(2)]
    for task, parts in zip(tasks, (1, 4), strict=True):
        sizes = {"per_device_train_batch_size": 8 // parts, "gradient_accumulation_steps": parts}
        run_trainer(
            task,
            records,
            tmp_path,
            max_steps=1,
            optim="sgd",
            learning_rate=1,
            max_grad_norm=0,
            **sizes,
        )
    torch.testing.assert_close(tasks[0].model.state_dict(), tasks[1].model.state_dict())
    assert not all(map(torch.equal, tasks[0].model.parameters(), original.model.parameters()))


@pytest.mark.parametrize("name", NETWORKS)
def test_spacy_accumulates_to_one_large_batch(examples, untrained):
    copies = [pickle.loads(pickle.dumps(untrained)) for _ in range(2)]
    for nlp, size in zip(copies, (8, 3), strict=True):
        for batch in spacy.util.minibatch(examples(nlp)[:8], size):
            nlp.update(batch, sgd=False)
        # With a large epsilon, Adam's step shows the size of the gradient.
        nlp.get_pipe("ours").finish_update(Adam(1.0, eps=1.0, grad_clip=0))
    torch.testing.assert_close(*(nlp.get_pipe("ours").task.model.state_dict() for nlp in copies))


@labellers
def test_it_overfits_under_the_trainer(kind, path, untrained, tmp_path):
    records, task = kind.task.read(path)[:8], untrained.get_pipe("ours").task
    run_trainer(task, records, tmp_path, max_steps=80, learning_rate=0.03)
    assert task.evaluate(records)["score"] == 100


@labellers
def test_it_overfits_under_spacy(kind, path, examples, untrained):
    batch, optimizer = examples(untrained)[:8], Adam(0.02)
    batch.append(Example.from_dict(untrained.make_doc(""), {}))
    for _ in range(80):
        untrained.update(batch, sgd=optimizer)
    assert untrained.get_pipe("ours").task.evaluate(kind.task.read(path)[:8])["score"] == 100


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
