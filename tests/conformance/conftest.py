"""What every kind of model must do is tested in this folder. A new kind adds a row to CORPORA."""

import pytest
import spacy
import torch

from hf_models import ChoiceTask
from hf_models.models.kinds import KINDS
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


@pytest.fixture(params=[name for name, kind in KINDS.items() if kind.factory])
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


@pytest.fixture
def task(name, path, checkpoints, request):
    """With random weights. `choice` has no component to hold it."""
    if name == "choice":
        return ChoiceTask.build(ChoiceTask.read(path), encoder=checkpoints["bert"])
    return request.getfixturevalue("untrained").get_pipe("ours").task


@pytest.fixture
def records(name, path, examples, request):
    if name == "choice":
        return ChoiceTask.read(path)
    nlp = request.getfixturevalue("untrained")
    return nlp.get_pipe("ours").records_of(examples(nlp))
