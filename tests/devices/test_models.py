import pickle
from pathlib import Path

import numpy as np
import pytest
import torch

from hf_models import BertTask, ElmoTask
from hf_models.layers.packed import set_precision
from hf_models.models.kinds import KINDS
from hf_models.models.labelling.passage import Passage
from hf_models.settings import settings_of
from hf_models.training import trainer
from hf_models.training.optimizer import make_optimizer
from hf_models.training.progress import ProgressReport
from hf_models.training.schedule import TrainingSettings

SAMPLE = Path(__file__).parents[2] / "sample"
TEXTS = ["The dog sees the cat .", "Anna left Oslo today .", "The cat left ."] * 3
SMALL = {"char_filters": 16, "spelling_dim": 8, "affix_buckets": 50, "hidden_size": 8}
TRANSFORMER = {"hidden_size": 16, "heads": 2, "vocab_size": 300}
VECTORS = {"dim": 8, "min_count": 1, "sample": 0}
PAIRS = [{"source": text, "target": text[::-1]} for text in TEXTS]
PASSAGES = [Passage.from_words(text.split()) for text in TEXTS[:2]]
WORDS = [passage.words() for passage in PASSAGES]
LABELLED = [{"text": text, "text_pair": "a b", "label": text[:4]} for text in TEXTS]
QUESTIONS = [{"question": "Who?", "context": text, "answers": [text[:3]]} for text in TEXTS]
CHOICES = [{"prompt": text, "choices": ["a", "b c"], "label": 1} for text in TEXTS]
# The kind, its settings, its records or their file, and inputs to predict from.
CASES = [
    ("tagger", SMALL, "dev.conllu", PASSAGES),
    ("tagger", {**SMALL, "char_encoder": "rnn", "context": "window"}, "dev.conllu", PASSAGES),
    ("tagger", {"network": "linear"}, "dev.conllu", PASSAGES),
    ("tagger", {**SMALL, "encoder": "bert", "tuning": "adapters"}, "dev.conllu", PASSAGES),
    ("ner", SMALL, "dev.iob2", PASSAGES),
    ("ner", {**SMALL, "encoder": "elmo"}, "dev.iob2", PASSAGES),
    ("word2vec", {**VECTORS, "max_ngram": 4, "ngram_buckets": 50}, TEXTS, WORDS),
    ("doc2vec", {**VECTORS, "objective": "hierarchical"}, TEXTS, WORDS),
    ("soul", {"dim": 8, "hidden_size": 8, "shortlist": 3, "shortlist_epochs": 0.5}, TEXTS, WORDS),
    ("translator", {**TRANSFORMER, "vocab_size": 400, "encoder_layers": 1}, PAIRS, ["The dog"]),
    ("elmo", SMALL, TEXTS, PASSAGES),
    ("cove", SMALL, PAIRS, PASSAGES),
    ("bert", {**TRANSFORMER, "num_layers": 1}, TEXTS, PASSAGES),
    ("xlm", {**TRANSFORMER, "num_layers": 1}, PAIRS, PASSAGES),
    ("textcat", SMALL, LABELLED, LABELLED),
    ("textcat", {"encoder": "bert"}, LABELLED, LABELLED),
    ("qa", {"encoder": "bert"}, QUESTIONS, QUESTIONS),
    ("choice", {"encoder": "bert"}, CHOICES, CHOICES),
]


@pytest.fixture(scope="module")
def encoders(tmp_path_factory):
    tasks = BertTask.build(TEXTS, **TRANSFORMER, num_layers=1), ElmoTask.build(TEXTS, **SMALL)
    folders = {name: str(tmp_path_factory.mktemp(name)) for name in ("bert", "elmo")}
    for task, folder in zip(tasks, folders.values(), strict=True):
        task.save_pretrained(folder)
    return folders


@pytest.fixture(params=CASES, ids=[case[0] for case in CASES])
def case(request, encoders):
    """An untrained task that draws no noise, its records, and a function that predicts."""
    kind, settings, records, inputs = request.param
    task_class = KINDS[kind].task
    records = task_class.read(SAMPLE / records)[:5] if isinstance(records, str) else records
    names = () if settings.keys() == {"encoder"} else settings_of(task_class.config_class)
    quiet = {name: 0 for name in names if name.endswith(("dropout", "join_rate"))}
    encoder = {"encoder": encoders[settings["encoder"]]} if "encoder" in settings else {}
    torch.manual_seed(0)
    task = task_class.build(records, **{**quiet, **settings, **encoder})
    set_precision(task.model, "float32")
    options = {"engine": "generate", "n_best": 1} if kind == "translator" else {}
    return task, records, lambda one: getattr(one, "annotate", one.predict)(inputs, **options)


def flat(values):
    if isinstance(values, dict):
        return flat(list(values.values()))
    if isinstance(values, list | tuple | np.ndarray):
        return [leaf for value in values for leaf in flat(value)]
    return [values]


def test_every_kind_has_a_case():
    assert {case[0] for case in CASES} == KINDS.keys() - {"ngram"}


def test_it_learns_and_predicts_as_on_the_cpu(case, device, tmp_path, monkeypatch):
    task, records, predict = case
    monkeypatch.setattr("hf_models.layers.rounding.has_fast_bfloat16", lambda _: False)
    batch, moved = task.collator(list(task.training_set(records))), pickle.loads(pickle.dumps(task))
    moved.model.to(device).tie_weights()  # A move to the simulated device unties them.
    for _ in range(2):
        losses = []
        for one in (task, moved):
            inputs = {name: tensor.to(one.model.device) for name, tensor in batch.items()}
            one.model.train().zero_grad()
            losses.append(one.summed_loss(inputs) / one.count_items(batch))
            losses[-1].backward()
            torch.optim.SGD(one.model.parameters(), lr=0.1, foreach=False).step()
        assert losses[1].item() == pytest.approx(losses[0].item(), rel=1e-3)
    moved.model.eval()
    found = flat(predict(moved))
    assert found == pytest.approx(flat(predict(task)), abs=5e-3)
    moved.model.cpu()
    moved.save_pretrained(tmp_path)
    reloaded = type(task).from_pretrained(tmp_path)
    set_precision(reloaded.model, "float32")
    assert flat(predict(reloaded)) == pytest.approx(found, abs=5e-3)


def test_it_trains_under_the_trainer(case, tmp_path, monkeypatch):
    """On the CPU this still checks the processes that prepare a GPU's batches."""
    task, records, _ = case
    monkeypatch.setitem(trainer.WORKERS, "cpu", 1)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    settings = TrainingSettings(epochs=12, learning_rate=0.01, evaluations=1)
    batch, before = task.collator(list(task.training_set(records))), pickle.dumps(task)
    set_precision(task.model, "auto")
    trainer.train(
        task,
        records,
        None,
        settings,
        tmp_path,
        device=device,
        seed=0,
        report=ProgressReport(quiet=True),
    )
    task.save_pretrained(tmp_path / "model")
    trained, untrained = type(task).from_pretrained(tmp_path / "model"), pickle.loads(before)
    untrained.model.eval()
    assert trained.summed_loss(batch) < untrained.summed_loss(batch)


@pytest.mark.parametrize("name", ["adamw", "muon", "adagrad"])
def test_the_optimizers_step_there(name):
    model = torch.nn.Linear(8, 4, device="cuda" if torch.cuda.is_available() else "cpu")
    optimizer, inputs = make_optimizer(name, model, lr=0.05), torch.randn(9, 8).to(model.weight)
    losses = []
    for _ in range(10):
        losses.append(model(inputs).square().mean())
        losses[-1].backward()
        optimizer.step()
        optimizer.zero_grad()
    assert losses[-1] < 0.8 * losses[0]
