"""Training and scoring our models with the commands that a user would run."""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

Treebank = Annotated[str, typer.Argument(help="The path before -train.conllu[.gz].")]
Lang = Annotated[str, typer.Option()]
Work = Annotated[Path, typer.Option(help="A folder for the models and their logs.")]
NNLP = (sys.executable, "-m", "spacy_nnlp")
_SCORE_ROW = re.compile(r"\s*\d+/\d+\s")


def treebank_files(treebank: str) -> list[Path]:
    """Train, dev and test, from the path before -train.conllu[.gz]."""
    prefix = Path(treebank)
    splits = "train", "dev", "test"
    return [next(prefix.parent.glob(f"{prefix.name}-{split}.conllu*")) for split in splits]


def every_nth(treebank: Path, every: int, work: Path) -> Path:
    # Not at the top, since a child's peak memory starts from its parent's.
    from hf_models.corpora.conllu import read_blocks

    blocks, part = list(read_blocks(treebank))[::every], work / "part.conllu"
    part.write_text("".join("\n".join(one.lines) + "\n\n" for one in blocks), encoding="utf-8")
    return part


def train_ours(
    kind: str, train: Path, dev: Path, lang: str, output: Path, settings: str = ""
) -> dict[str, Any]:
    """The log of the run, which is reused if it is there. Its clock includes start-up."""
    log_file = output.with_suffix(".json")
    if not log_file.exists():
        command = [*NNLP, "train", kind, str(train), f"--dev={dev}", f"--lang={lang}"]
        command += [f"--output={output}", "--overwrite", *(f"--set={s}" for s in settings.split())]
        log_file.write_text(json.dumps(_watch(command)))
    return dict(json.loads(log_file.read_text()))


def _watch(command: list[str]) -> dict[str, Any]:
    start, curve = time.perf_counter(), []

    def note(line: str) -> None:
        sys.stderr.write(line)
        if _SCORE_ROW.match(line):
            curve.append((time.perf_counter() - start, float(line.split()[4])))

    seconds, megabytes = measured(command, note)
    return {"curve": curve, "seconds": seconds, "peak_mb": megabytes}


def measured(
    command: list[str], note: Callable[[str], Any] = sys.stderr.write
) -> tuple[float, float]:
    """A command's seconds and peak megabytes. `note` gets each line of its messages."""
    start = time.perf_counter()
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as process:
        for line in process.stderr or ():
            note(line)
        megabytes = peak_megabytes(process)
    return time.perf_counter() - start, megabytes


def peak_megabytes(process: subprocess.Popen[Any]) -> float:
    """It waits for the process, which must succeed."""
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"This failed: {process.args!r}")
    return usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def evaluate_ours(model: Path, corpus: Path) -> dict[str, Any]:
    command = [*NNLP, "evaluate", str(model), str(corpus), "--json"]
    return dict(json.loads(subprocess.check_output(command)))
