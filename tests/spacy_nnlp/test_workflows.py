"""spaCy's own commands, and the project file."""

import gzip
import hashlib
import json
import shutil
import subprocess
import sys
import zipfile
from itertools import product

import pytest
import spacy
import srsly
from spacy.cli.evaluate import evaluate
from spacy.cli.train import train
from spacy.tokens import DocBin

from hf_models import read_parallel
from hf_models.models.kinds import KINDS
from hf_models.training.schedule import STEPS
from hf_models.training.soul import MOST_EPOCHS
from hf_models.training.vectors import BATCH_WORDS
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
    assert best.get_pipe("nnlp_tagger").task.model.config.confidence_temperature != 1


@pytest.mark.parametrize(
    ("recipe", "suffix", "score"),
    [("ner", "iob2", "ents_f"), ("tagger_labeau", "conllu", "pos_acc")],
)
def test_the_other_recipes_learn_and_calibrate(root, tiny, tmp_path, recipe, suffix, score):
    path = root / "configs" / f"{recipe}.cfg"
    (name,) = spacy.util.load_config(path)["nlp"]["pipeline"]
    overrides = {
        **{
            f"paths.{split}": str(root / "sample" / f"{split}.{suffix}")
            for split in ("train", "dev")
        },
        **{f"components.{name}.model.settings.{key}": value for key, value in tiny.items()},
        "training.max_steps": 200,
        "training.eval_frequency": 100,
        "training.max_epochs": 0,
        "training.batcher.batch_words": 200,
    }
    train(path, tmp_path, overrides=overrides)
    best = spacy.load(tmp_path / "model-best")
    assert best.meta["performance"][score] > 0.6
    assert best.get_pipe(name).task.model.config.confidence_temperature != 1


@pytest.mark.parametrize(("kind", "has_dev"), [("word2vec", True), ("doc2vec", False)])
def test_spacy_trains_vectors_on_a_stream(
    root, topic_texts, assert_knows_topics, tmp_path, kind, has_dev
):
    (tmp_path / "text.txt").write_text("\n".join([*topic_texts, "late " * 5]), encoding="utf-8")
    (tmp_path / "pairs.csv").write_text("king,queen,9\nking,tea,1\ncats,dogs,8\nnap,rome,0")
    overrides = {
        "paths.train": str(tmp_path / "text.txt"),
        "paths.dev": str(tmp_path / "pairs.csv") if has_dev else None,
        "vars.epochs": 4,
        "vars.batch_words": 500,
        "components.nnlp_vectors.model.settings": {"dim": 16, "sample": 0},
    }
    train(root / "configs" / f"{kind}.cfg", tmp_path, overrides=overrides)
    nlp = spacy.load(tmp_path / "model-last")
    task = nlp.get_pipe("nnlp_vectors").task
    assert_knows_topics(task)
    assert nlp("Late")[0].vector.tolist() == task.word_vectors(["late"])[0].tolist()
    if has_dev:
        assert nlp.meta["performance"]["vectors_correlation"] > 0.5
    else:
        assert task.model.paragraphs.abs().amax(dim=1).quantile(0.05) > 2 / 16
        assert (spacy.load(tmp_path / "model-best")("tea").vector == nlp("tea").vector).all()


def test_spacy_steps_adagrad_when_asked(root, tiny, dev_file):
    nlp = spacy.blank("en")
    model = nlp.add_pipe("nnlp_tagger", config={"model": {"settings": tiny}})
    examples = list(corpus(dev_file)(nlp))
    nlp.initialize(lambda: examples)
    bias, optimizer = (
        model.task.model.scorer.bias,
        spacy.registry.optimizers.get("nnlp.AdaGrad.v1")(epsilon=1e-10),
    )
    nlp.update(examples, sgd=optimizer)
    first = bias.detach().clone()
    nlp.update(examples, sgd=optimizer)
    # Only its first step has the full size. Adam's second is about as long.
    assert first.abs().median().item() == pytest.approx(0.05, abs=1e-4)
    assert (bias - first).abs().median() < 0.75 * 0.05


@pytest.mark.parametrize("kind", ["tagger", "ner", "word2vec", "doc2vec", "soul"])
def test_the_config_plans_what_the_command_does(root, kind):
    config = spacy.util.load_config(root / "configs" / f"{kind}.cfg")
    training = config["training"]
    if kind.endswith("2vec"):
        assert training["max_steps"]["batch_words"] == "${vars.batch_words}"
        assert config["vars"]["batch_words"] == BATCH_WORDS
    elif kind == "soul":
        assert config["vars"]["epochs"] == MOST_EPOCHS
    else:
        assert training["max_steps"] == STEPS
    del training["optimizer"]["@optimizers"], training["optimizer"]["steps"]
    assert training["optimizer"] == KINDS[kind].task.adamw_defaults


@pytest.mark.parametrize("kind", ["elmo", "cove", "bert", "xlm"])
def test_spacy_pretrains(root, tiny_encoders, tmp_path, kind):
    suffix = "tsv" if kind in ("cove", "xlm") else "conllu"
    overrides = {
        **{f"paths.{n}": str(root / "sample" / f"{n}.{suffix}") for n in ("train", "dev")},
        "vars.epochs": 6,
        **({"vars.batch_pairs": 20} if suffix == "tsv" else {"vars.batch_words": 100}),
        "training.optimizer.learning_rate": 0.01,
        "components.nnlp_encoder.model.settings": tiny_encoders[kind],
    }
    train(root / "configs" / f"{kind}.cfg", tmp_path, overrides=overrides)
    nlp = spacy.load(tmp_path / "model-best")
    assert (
        nlp.meta["performance"]["perplexity"]
        < nlp.get_pipe("nnlp_encoder").task.model.config.vocab_size / 3
    )
    assert nlp("Dogs bark.").tensor.shape[0] == 3


@pytest.mark.parametrize(("kind", "score"), [("textcat", "cats_accuracy"), ("qa", "answer_f1")])
def test_spacy_trains_a_head(root, head_files, checkpoints, tmp_path, kind, score):
    overrides = {
        **{f"paths.{split}": str(head_files[kind]) for split in ("train", "dev")},
        "vars.epochs": 8,
        "vars.encoder": checkpoints["bert"] if kind == "qa" else "",
        "training.optimizer.learning_rate": 0.03 if kind == "qa" else 0.005,
    }
    train(root / "configs" / f"{kind}.cfg", tmp_path, overrides=overrides)
    assert spacy.load(tmp_path / "model-best").meta["performance"][score] > 0.9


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


def test_the_ner_workflow(project, root, python, tmp_path):
    for split in ("train", "dev", "test"):
        shutil.copy(root / "sample" / "dev.iob2", tmp_path / "my corpora" / f"toy-{split}.iob2")
    command = ["ner" if word == "tagger" else word for word in project]
    python(*command, "--vars.entities", "toy", "--vars.ner_lang", "en", "--vars.epochs", "2")
    assert "PER" in json.loads((tmp_path / "metrics" / "en_ner.json").read_text())["types"]
    assert len(list(tmp_path.glob("packages/en_ner-*/dist/*.whl"))) == 1


def test_the_vectors_workflow(project, topic_file, python, tmp_path):
    (tmp_path / "pairs.csv").write_text("king,queen,9\nking,tea,1\ncats,dogs,8\nnap,rome,0")
    command = ["vectors" if word == "tagger" else word for word in project]
    python(*command, "--vars.text", topic_file, "--vars.pairs", "pairs.csv")
    assert json.loads((tmp_path / "metrics" / "en_vectors.json").read_text())["pairs"] == 4
    assert len(list(tmp_path.glob("packages/en_vectors-*/dist/*.whl"))) == 1


def test_the_language_model_workflow(project, topic_file, python, tmp_path):
    command = ["lm" if word == "tagger" else word for word in project]
    python(*command, *(f"--vars.{name}={topic_file}" for name in ("text", "dev_text", "test_text")))
    assert json.loads((tmp_path / "metrics" / "en_lm.json").read_text())["score"] < 7
    assert len(list(tmp_path.glob("packages/en_lm-*/dist/*.whl"))) == 1


def test_the_pieces_workflow(project, topic_file, python, tmp_path):
    command = ["pieces" if word == "tagger" else word for word in project]
    python(*command, *(f"--vars.{name}={topic_file}" for name in ("text", "test_text")))
    assert json.loads((tmp_path / "metrics" / "en_pieces.json").read_text())["score"] < 1.1


@pytest.mark.parametrize("kind", ["textcat", "qa", "choice"])
def test_the_workflows_of_heads(project, head_files, checkpoints, python, tmp_path, kind):
    file, name = head_files[kind], {"textcat": "classes", "qa": "questions"}.get(kind, "choices")
    for split in ("train", "dev", "test"):
        shutil.copy(file, tmp_path / "my corpora" / f"{split}{file.suffix}")
    command = [kind if word == "tagger" else word for word in project]
    files = f"--vars.{name}", "my corpora/", f"--vars.{name}_suffix", file.suffix
    python(*command, *files, "--vars.head_encoder", checkpoints["bert"], "--vars.epochs", "1")
    assert 120 in json.loads((tmp_path / "metrics" / f"en_{kind}.json").read_text()).values()


def test_the_encoder_workflow(project, dev_file, python, tmp_path):
    command = ["encoder" if word == "tagger" else word for word in project]
    files = (f"--vars.{name}={dev_file}" for name in ("text", "dev_text", "test_text"))
    python(*command, *files, "--vars.epochs", "1")
    assert json.loads((tmp_path / "metrics" / "en_encoder.json").read_text())["events"] > 200
    assert len(list(tmp_path.glob("packages/en_encoder-*/dist/*.whl"))) == 1


@pytest.mark.parametrize(
    ("name", "score"), [("translator", "segments"), ("bilingual", "retrieval")]
)
def test_the_workflows_on_aligned_files(project, root, python, tmp_path, name, score):
    pairs = read_parallel(root / "sample" / "dev.tsv")
    for split, (side, lang) in product(
        ("train", "val", "test_2016_flickr"), [("source", "en"), ("target", "de")]
    ):
        text = "\n".join(pair[side] for pair in pairs)
        (tmp_path / "my corpora" / f"{split}.{lang}.gz").write_bytes(gzip.compress(text.encode()))
    command = [name if word == "tagger" else word for word in project]
    python(*command, "--vars.parallel", "my corpora", "--vars.epochs", "1")
    assert json.loads((tmp_path / "metrics" / f"en_{name}.json").read_text())[score] > 0
    assert len(list(tmp_path.glob(f"packages/en_{name}-*/dist/*.whl"))) == 1


def test_a_wrong_checksum_stops_the_workflow(project, tmp_path):
    (tmp_path / "my corpora" / "toy-train.conllu.gz").write_bytes(gzip.compress(b"404: Not Found"))
    done = subprocess.run([sys.executable, *project], capture_output=True, text=True)
    assert done.returncode == 1
    assert "has the checksum" in done.stderr
    assert not any((tmp_path / "training").iterdir())
