"""Real runs that are killed, or that fill their disk."""

import multiprocessing
import os
import random
import resource
import signal
import sys
import time

import pytest
import torch
from safetensors.torch import load_file

from spacy_nnlp.cli import app

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="forks, to skip the imports")


def run(arguments, log, most_bytes=None):
    sys.stderr = log.open("a", buffering=1)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if most_bytes:
        resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))
    app(arguments)


def start(*arguments):
    process = multiprocessing.get_context("fork").Process(target=run, args=arguments)
    process.start()
    return process


@pytest.fixture
def command(request, root, topic_file, tiny_options, checkpoints, head_files, nnlp, tmp_path):
    """The arguments of a run, which has been made whole once, with a check that they agree."""
    train, dev = (root / "sample" / f"{split}.conllu" for split in ("train", "dev"))
    soul = "dim=8", "hidden_size=8", "shortlist=6", "epochs=3", "shortlist_epochs=1.5"
    head = f"encoder={checkpoints['bert']}", "tuning=adapters", "epochs=5"
    arguments = {
        "tagger": [train, f"--dev={dev}", "--set=epochs=5", *tiny_options],
        "soul": [topic_file, *(f"--set={setting}" for setting in soul)],
        "textcat": [head_files["textcat"], *(f"--set={setting}" for setting in head)],
    }[request.param]
    arguments = ["train", request.param, *map(str, arguments), "--set=evaluations=12"]
    assert nnlp(*arguments, "--output", tmp_path / "whole").exit_code == 0

    def check():
        whole, cut = (next(tmp_path.glob(f"{n}/*/model.safetensors")) for n in ("whole", "cut"))
        torch.testing.assert_close(load_file(cut), load_file(whole))

    return [*arguments, f"--output={tmp_path / 'cut'}", "--resume"], check


@pytest.mark.parametrize("command", ["tagger", "soul", "textcat"], indirect=True)
def test_a_run_that_is_killed_at_random_ends_as_a_whole_one(command, tmp_path):
    (arguments, check), log, kills = command, tmp_path / "log", 0

    def saved():
        return set(tmp_path.glob("cut.partial/checkpoints/checkpoint-*"))

    while not (tmp_path / "cut").exists():
        before, process = saved(), start(arguments, log)
        while process.is_alive() and saved() == before:
            time.sleep(0.002)
        process.join(random.uniform(0, 0.15))
        if process.is_alive():
            os.kill(process.pid, random.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGINT]))
            kills += 1
        process.join()
        assert process.exitcode != 1 or "Interrupt" in log.read_text(), log.read_text()
    assert kills
    check()


@pytest.mark.parametrize("command", ["tagger"], indirect=True)
@pytest.mark.parametrize("share", [0.5, 1.5])
def test_a_full_disk_is_one_error_and_loses_nothing(command, share, nnlp, tmp_path):
    """The weights are the first file to be too large, or else the optimizer's state is."""
    (arguments, check), log = command, tmp_path / "log"
    process = start(arguments, log)
    while not list(tmp_path.glob("cut.partial/checkpoints/checkpoint-*")):
        time.sleep(0.002)
    process.kill()
    process.join()
    kept = set(tmp_path.glob("cut.partial/checkpoints/checkpoint-*"))
    size = next(tmp_path.glob("whole/*/model.safetensors")).stat().st_size
    process = start(arguments, log, int(share * size))
    process.join()
    assert process.exitcode == 1
    assert log.read_text().endswith("free some space, and run again with --resume.\n")
    assert set(tmp_path.glob("cut.partial/checkpoints/*")) == kept
    assert nnlp(*arguments).exit_code == 0
    check()
