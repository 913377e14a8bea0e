"""Training in two processes, which talk over gloo on loopback."""

import json
import subprocess
import sys

import pytest
import spacy
import torch
from safetensors.torch import load_file

TORCHRUN = (
    "-m",
    "torch.distributed.run",
    "--nproc-per-node=2",
    "--standalone",
    "--local-addr=127.0.0.1",
)
ALL_KINDS = """
import json, sys, torch
from hf_models import ranks
from spacy_nnlp.cli import app

with ranks.joined(torch.device("cpu")):
    for arguments in json.loads(sys.argv[1]):
        assert not app(arguments, standalone_mode=False)
"""
NO_NOISE = dict.fromkeys(
    ["dropout", *(f"{part}_dropout" for part in ("affix", "char", "weight", "token", "word"))], 0
)
# With a large epsilon, rounding in a gradient near zero does not become a whole step.
SHORT = {"epochs": 2, "evaluations": 2, "epsilon": 0.01}
EXACT = ["tagger", "ner", "soul", "translator", "elmo", "cove", "textcat", "qa", "choice"]


@pytest.fixture(scope="module")
def commands(root, tiny, tiny_translator, tiny_encoders, checkpoints, head_files):
    conllu, iob, tsv = (root / "sample" / f"dev.{suffix}" for suffix in ("conllu", "iob2", "tsv"))
    network = {**tiny, **NO_NOISE, "precision": "float32", "batch_words": 40}
    soul = {"dim": 8, "hidden_size": 8, "shortlist": 9, "dropout": 0, "word_dropout": 0}
    head = {"encoder": checkpoints["bert"], "tuning": "adapters", "epochs": 0.5}
    runs = {
        # Its batches hold one sentence, so one rank has no share.
        "tagger": (conllu, {**network, "join_rate": 0, "contraction_rate": 0, "batch_words": 5}),
        "ner": (iob, {**network, "join_rate": 0, "blend_rate": 0}),
        "soul": (conllu, {**soul, "batch_words": 64, "shortlist_epochs": 0.5}),
        "translator": (tsv, {**tiny_translator, "optimizer": "adamw", "batch_pieces": 100}),
        "elmo": (conllu, network),
        "cove": (tsv, network),
        "textcat": (head_files["textcat"], network),
        "qa": (head_files["qa"], head),
        "choice": (head_files["choice"], head),
        "bert": (conllu, tiny_encoders["bert"]),
        "xlm": (tsv, tiny_encoders["xlm"]),
    }

    def command(kind, output):
        file, settings = runs[kind]
        options = [f"--set={name}={value}" for name, value in {**SHORT, **settings}.items()]
        return ["train", kind, str(file), f"--dev={file}", f"--output={output}", *options]

    return command


@pytest.fixture(scope="module")
def shared_runs(commands, python, topic_file, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ranks")
    runs = [commands(kind, folder / kind) for kind in [*EXACT, "bert", "xlm"]]
    for kind in ("word2vec", "doc2vec", "ngram"):
        settings = [] if kind == "ngram" else ["--set=dim=16", "--set=epochs=4", "--set=sample=0"]
        runs.append(["train", kind, str(topic_file), f"--output={folder / kind}", *settings])
    (folder / "script.py").write_text(ALL_KINDS)
    python(*TORCHRUN, folder / "script.py", json.dumps(runs[:-1]))
    python(*TORCHRUN, "-m", "spacy_nnlp", *runs[-1])
    return folder


def weights_in(folder):
    (path,) = folder.rglob("model.safetensors")
    return load_file(path)


@pytest.mark.parametrize("kind", EXACT)
def test_two_ranks_give_what_one_process_does(kind, shared_runs, commands, nnlp, tmp_path):
    assert nnlp(*commands(kind, tmp_path / "one")).exit_code == 0
    torch.testing.assert_close(
        weights_in(shared_runs / kind), weights_in(tmp_path / "one"), atol=2e-5, rtol=1e-4
    )


@pytest.mark.parametrize("kind", ["word2vec", "doc2vec"])
def test_vectors_learn(kind, shared_runs, assert_knows_topics):
    assert_knows_topics(spacy.load(shared_runs / kind).get_pipe("nnlp_vectors").task)


@pytest.mark.parametrize("kind", ["bert", "xlm"])
def test_with_other_masks_the_score_is_alike(kind, shared_runs, commands, nnlp, tmp_path):
    nnlp(*commands(kind, tmp_path / "one"))
    two, one = (spacy.load(f).meta["performance"] for f in (shared_runs / kind, tmp_path / "one"))
    assert two == pytest.approx(one, rel=0.1)


def test_nothing_is_left_but_the_models(shared_runs):
    assert not list(shared_runs.glob("*.partial"))
    nlp = spacy.load(shared_runs / "ngram")
    assert nlp("Tea milk")._.perplexity < nlp("Tea king")._.perplexity


def test_one_rank_speaks(commands, tmp_path):
    command = [sys.executable, *TORCHRUN, "-m", "spacy_nnlp", *commands("ner", tmp_path / "out")]
    done = subprocess.run(command, capture_output=True, text=True, timeout=200, check=True)
    assert [done.stderr.count(text) for text in ("in 2 processes", "Kept the", "Saved")] == [1] * 3
