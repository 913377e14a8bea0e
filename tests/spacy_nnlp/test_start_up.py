"""A command imports and compiles only what it must."""

import json

import pytest

# It ends with a line of the modules that were imported, and the kernels that were compiled.
PROBE = """
import atexit, json, sys

def report():
    kernels = [module for name, module in sys.modules.items() if "hf_models.kernels." in name]
    compiled = [
        name
        for module in kernels
        for name, value in vars(module).items()
        if hasattr(value, "py_func") and value.stats.cache_misses
    ]
    print(json.dumps([list(sys.modules), compiled]))

atexit.register(report)
from spacy_nnlp.cli import main
main()
"""
NETWORKS = {"transformers.modeling_utils", "hf_models.models.kinds"}
TRAINING = {"datasets", "evaluate", "transformers.trainer", "sacrebleu", "matplotlib"}


@pytest.fixture
def probe(python, tmp_path):
    def run(*arguments):
        output = python("-c", PROBE, *arguments, cwd=tmp_path)
        modules, compiled = json.loads(output.splitlines()[-1])
        return set(modules), compiled

    return run


def test_help_and_metrics_import_no_framework(probe, topic_file):
    for command in (["--help"], ["train", "--help"], ["metrics", topic_file, topic_file]):
        assert not probe(*command)[0] & {"spacy", "torch", "transformers"}


def test_counting_and_subwords_import_no_network(probe, topic_file, dev_file):
    assert "transformers" not in probe("inspect", dev_file)[0]
    assert not probe("train", "bpe", topic_file, "--output=pieces")[0] & NETWORKS
    for command in ("apply", "evaluate"):
        assert not probe(command, "pieces", topic_file)[0] & NETWORKS


@pytest.mark.parametrize("model", ["trained", "trained_soul", "trained_paragraphs"])
def test_applying_needs_no_trainer_and_compiles_nothing_twice(
    model, request, probe, nnlp, dev_file
):
    folder = request.getfixturevalue(model)
    nnlp("apply", folder, dev_file)
    modules, compiled = probe("apply", folder, dev_file)
    assert not modules & TRAINING
    assert not compiled


@pytest.mark.parametrize("kind", ["word2vec", "ngram"])
def test_training_compiles_nothing_twice(kind, probe, nnlp, topic_file, tmp_path):
    nnlp("train", kind, topic_file, "--output", tmp_path / "first")
    assert not probe("train", kind, topic_file, "--output=second")[1]
