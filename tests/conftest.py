import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from hypothesis import settings
from typer.testing import CliRunner

from hf_models import read_conllu
from spacy_nnlp.cli import app

pytest_plugins = "tests.fixtures.toys", "tests.fixtures.models"

ROOT = Path(__file__).parent.parent
TINY = {
    "char_dim": 8,
    "char_filters": 32,
    "spelling_dim": 24,
    "affix_buckets": 500,
    "word_dim": 8,
    "hidden_size": 24,
}
IN_PROCESSES = """
import json, multiprocessing, sys, warnings
import spacy

if __name__ == "__main__":
    warnings.filterwarnings("error", ".*W109")
    multiprocessing.set_start_method(sys.argv[1])
    nlp, texts = spacy.load(sys.argv[2]), json.loads(sys.argv[3])
    runs = (nlp.pipe(texts, n_process=count, batch_size=1) for count in (1, 2))
    print(json.dumps([[{} for doc in docs] for docs in runs]))
"""

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")
# Tests run in several processes, which share the cores.
os.environ["OMP_NUM_THREADS"] = "1"
torch.set_num_threads(1)


@pytest.fixture(autouse=True)
def _seeded():
    random.seed(0)
    torch.manual_seed(0)


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def train_file():
    return ROOT / "sample" / "train.conllu"


@pytest.fixture(scope="session")
def dev_file():
    return ROOT / "sample" / "dev.conllu"


@pytest.fixture(scope="session")
def sentences(train_file):
    return read_conllu(train_file)


@pytest.fixture(scope="session")
def tiny():
    return TINY


@pytest.fixture(scope="session")
def tiny_options():
    return [f"--set={name}={value}" for name, value in TINY.items()]


@pytest.fixture(scope="session")
def nnlp():
    """Runs the command in this process."""

    def run(*arguments):
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)

    return run


@pytest.fixture(scope="session")
def python():
    """Runs Python in a new process, and returns its standard output."""

    def run(*arguments, **options):
        command = [sys.executable, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=240, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.fixture
def in_processes(python, tmp_path):
    """An expression's value for each `doc`, from one process and from two."""

    def run(method, folder, texts, expression):
        (tmp_path / "script.py").write_text(IN_PROCESSES.format(expression))
        return json.loads(python(tmp_path / "script.py", method, folder, json.dumps(texts)))

    return run


@pytest.fixture(scope="session")
def assert_refused():
    def check(result, message):
        assert result.exit_code == 1
        assert result.stdout == ""
        assert result.stderr.count("\n") == 1
        assert message in result.stderr

    return check


@pytest.fixture
def write_conllu(tmp_path):
    """Writes sentences given as rows of "ID FORM UPOS XPOS FEATS"."""

    def write(*sentences, name="corpus.conllu"):
        def line(row):
            number, form, *tags = [*row.split(), "_", "_", "_"][:5]
            return "\t".join([number, form, "_", *tags, "_", "_", "_", "_"]) + "\n"

        path = tmp_path / name
        path.write_text("".join("".join(map(line, s)) + "\n" for s in sentences), encoding="utf-8")
        return path

    return write
