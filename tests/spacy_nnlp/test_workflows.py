"""spaCy's own commands, and the project file."""

import gzip
import hashlib
import json
import shutil
import subprocess
import sys
import zipfile

import pytest
import spacy
import srsly
from spacy.cli.evaluate import evaluate
from spacy.cli.train import train
from spacy.tokens import DocBin

from hf_models.training.schedule import STEPS
from spacy_nnlp.corpus import corpus


def test_spacy_train_and_benchmark(root, train_file, dev_file, tiny, tmp_path):
    gold = [example.reference for example in corpus(dev_file)(spacy.blank("en"))]
    DocBin(docs=gold).to_disk(tmp_path / "dev.spacy")
    overrides = {
        "paths.train": str(train_file),
        "paths.dev": str(tmp_path / "dev.spacy"),
        "nlp.lang": "en",
        "training.max_steps": 200,
        "training.eval_frequency": 100,
        "training.optimizer.learning_rate": 0.02,
        "components.nnlp_tagger.model.settings": tiny,
    }
    train(root / "configs" / "tagger.cfg", tmp_path, overrides=overrides)
    best = spacy.load(tmp_path / "model-best")
    assert best.get_pipe("nnlp_tagger").task.model.config.hidden_size == tiny["hidden_size"]
    scores = evaluate(str(tmp_path / "model-best"), tmp_path / "dev.spacy", gold_preproc=True)
    assert scores["pos_acc"] == pytest.approx(best.meta["performance"]["pos_acc"])
    assert scores["pos_acc"] > 0.75


def test_the_config_plans_as_many_steps_as_the_command(root):
    assert spacy.util.load_config(root / "configs" / "tagger.cfg")["training"]["max_steps"] == STEPS


@pytest.fixture
def project(root, dev_file, tmp_path):
    """A copy of the project whose first asset is a file of ours, with the true checksum."""
    shutil.copytree(root / "scripts", tmp_path / "scripts")
    config = srsly.read_yaml(root / "project.yml")
    checksum = hashlib.md5(dev_file.read_bytes()).hexdigest()
    config["assets"][0].update(dest="assets/toy-train.conllu", checksum=checksum)
    srsly.write_yaml(tmp_path / "project.yml", config)
    (tmp_path / "my corpora").mkdir()
    for split in ("train", "dev", "test"):
        path = tmp_path / "my corpora" / f"toy-{split}.conllu.gz"
        path.write_bytes(gzip.compress(dev_file.read_bytes()))
    variables = ["--vars.corpora", "my corpora", "--vars.treebank", "toy"]
    return ["-m", "spacy", "project", "run", "tagger", str(tmp_path), *variables]


def test_the_workflow_makes_a_package_that_loads(project, python, tmp_path):
    output = python(*project, "--vars.epochs", "2")
    assert "toy-train.conllu.gz: checksum verified" in output
    assert json.loads((tmp_path / "metrics" / "en_tagger.json").read_text())["words"] > 200
    (wheel,) = tmp_path.glob("packages/*/dist/*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    (metadata,) = tmp_path.glob("site/*.dist-info/METADATA")
    assert "Requires-Dist: spacy-nnlp" in metadata.read_text().replace("_", "-")
    (folder,) = tmp_path.glob("site/en_tagger/en_tagger-*")
    assert spacy.load(folder)("Hello")[0].pos_


def test_a_wrong_checksum_stops_the_workflow(project, tmp_path):
    (tmp_path / "my corpora" / "toy-train.conllu.gz").write_bytes(gzip.compress(b"404: Not Found"))
    done = subprocess.run([sys.executable, *project], capture_output=True, text=True)
    assert done.returncode == 1
    assert "has the checksum" in done.stderr
    assert not any((tmp_path / "training").iterdir())
