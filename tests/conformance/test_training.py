"""Every kind of model learns under both trainers, which agree on what a batch is."""

import pickle
import random

import pytest
import spacy
import torch
from datasets import Dataset
from spacy.training import Example
from thinc.api import Adam
from transformers import Trainer, TrainingArguments

from hf_models.models.kinds import KINDS

NETWORKS = [name for name in KINDS if name != "ngram"]
# Masking is drawn at random, and the pretraining tests compare its loss with transformers' own.
NOISELESS = [name for name in NETWORKS if name not in ("bert", "xlm")]
labellers = pytest.mark.parametrize("name", ["tagger", "ner"])


def run_trainer(task, records, folder, features=None, **arguments):
    arguments = TrainingArguments(folder, use_cpu=True, save_strategy="no", **arguments)
    features = features or task.training_set(records)
    trainer = Trainer(task.model, arguments, task.collator, features)
    trainer.train()
    return trainer


@pytest.fixture
def rows(records):
    def as_row(text):
        return {"text" if isinstance(text, str) else "words": text}

    return Dataset.from_list([r if isinstance(r, dict) else as_row(r) for r in records[:8]])


@torch.no_grad()
def loss_of(task, records):
    random.seed(0)
    task.model.eval()
    return task.summed_loss(task.collator(list(task.training_set(records)))).item()


@pytest.mark.parametrize("name", NETWORKS)
def test_it_learns_under_the_trainer_which_saves_it_whole(kind, task, rows, tmp_path):
    before = loss_of(task, rows)
    run_trainer(task, rows, tmp_path, max_steps=60, learning_rate=0.01).save_model(tmp_path)
    assert (after := loss_of(task, rows)) < 0.8 * before
    assert loss_of(kind.task.from_pretrained(tmp_path), rows) == pytest.approx(after, abs=0.02)


@pytest.mark.parametrize("name", NETWORKS)
def test_a_collator_holds_no_weights(task):
    assert b"_rebuild_parameter" not in pickle.dumps(task.collator)


@pytest.mark.parametrize("name", ["tagger", "ner", "word2vec", "soul", "translator"])
def test_it_learns_from_a_mapped_dataset(task, rows, tmp_path):
    before, features = loss_of(task, rows), rows.map(task.encode)
    trainer = run_trainer(task, None, tmp_path, features, max_steps=60, learning_rate=0.01)
    assert loss_of(task, rows) < 0.8 * before
    assert trainer.evaluate(features)["eval_loss"] > 0


@pytest.mark.parametrize("name", [name for name in NETWORKS if KINDS[name].factory])
def test_it_learns_under_spacy(task, examples, untrained):
    batch, optimizer = examples(untrained)[:8], Adam(0.005)
    records = untrained.get_pipe("ours").records_of(batch)
    before = loss_of(task, records)
    for _ in range(60):
        untrained.update(batch, sgd=optimizer)
    assert loss_of(task, records) < 0.8 * before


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


@pytest.mark.parametrize("name", [name for name in NOISELESS if name not in ("qa", "choice")])
def test_the_trainer_accumulates_to_one_large_batch(examples, untrained, tmp_path):
    """transformers' own heads for answers and choices let padding into their loss."""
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


@pytest.mark.parametrize("name", [name for name in NOISELESS if KINDS[name].factory])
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
