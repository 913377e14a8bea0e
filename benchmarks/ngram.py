"""Build and query n-gram models beside KenLM's.

python benchmarks/ngram.py compare TRAIN TEST --kenlm FOLDER_WITH_LMPLZ --work DIR
python benchmarks/ngram.py scale TRAIN --work DIR
"""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import kenlm
import spacy
import torch
import typer
from runs import NNLP, Work, measured
from timing import medians
from transformers import logging, pipeline

from hf_models import NgramTask
from hf_models.corpora.text import read_lines

TASK: Any = "lm-scoring"


def sentences(path: Path) -> list[str]:
    """lmplz reserves <unk>."""
    return [line.replace("<unk>", "<rare>") for _, line in read_lines(path) if line.strip()]


def compare(
    train: Path, test: Path, programs: Annotated[Path, typer.Option("--kenlm")], work: Work
) -> None:
    logging.disable_progress_bar()
    work.mkdir(parents=True, exist_ok=True)
    text, arpa, binary, ours = (work / name for name in ("train.txt", "lm.arpa", "lm.bin", "ours"))
    text.write_text("\n".join(sentences(train)) + "\n", encoding="utf-8")
    lines = sentences(test)
    events = sum(len(line.split()) + 1 for line in lines)

    def build_theirs(order: int = 5) -> None:
        options = ["-o", str(order), "-S", "1G", "--text", str(text), "--arpa", str(arpa)]
        measured([str(programs / "lmplz"), *options], note=len)
        measured([str(programs / "build_binary"), str(arpa), str(binary)], note=len)

    def build_ours(order: int = 5) -> None:
        NgramTask.build(NgramTask.read(text, splitting_rules={}), order=order).save_pretrained(ours)

    for order in (3, 5):
        build_theirs(order)
        build_ours(order)
        theirs, task = kenlm.Model(str(binary)), NgramTask.from_pretrained(ours)
        wanted = 10 ** (-sum(map(theirs.score, lines)) / events)
        print(f"{order}-gram: KenLM {wanted:.3f}, ours {task.evaluate(lines)['score']:.3f}", end="")
        print(f", ours from its ARPA {NgramTask.from_arpa(arpa).evaluate(lines)['score']:.3f}")
    del theirs
    peer, own = medians({"KenLM": build_theirs, "ours": build_ours}).values()
    print(f"Text to a saved 5-gram: KenLM {peer:.2f} s, ours {own:.2f} s, {peer / own:.1f}x")
    sizes = (path.stat().st_size / 1e6 for path in (binary, ours / "model.safetensors"))
    print("Megabytes: KenLM {:.0f}, ours {:.0f}".format(*sizes))

    torch.set_num_threads(1)
    model, score, nlp = kenlm.Model(str(binary)), pipeline(TASK, model=str(ours)), spacy.blank("xx")
    nlp.tokenizer = spacy.tokenizer.Tokenizer(nlp.vocab)
    pipe: Any = nlp.add_pipe("nnlp_lm")
    pipe.from_pretrained(ours)
    scorers: dict[str, Callable[[], Any]] = {
        "KenLM full_scores": lambda: [list(model.full_scores(line)) for line in lines],
        "task.predict": lambda: task.predict(list(map(str.split, lines))),
        "lm-scoring": lambda: score(lines),
        "one line a call": lambda: list(map(score, lines)),
        "nlp.pipe": lambda: list(nlp.pipe(lines)),
    }
    times = medians(scorers)
    for name, spent in times.items():
        print(
            f"{name:<20}{events / spent:>12,.0f} words/s{times['KenLM full_scores'] / spent:6.1f}x"
        )


def scale(train: Path, work: Work, copies: int = 10) -> None:
    """The command's time and memory. Each copy has words of its own, so no n-gram is shared."""
    work.mkdir(parents=True, exist_ok=True)
    lines = [line.split() for line in sentences(train)]
    for count in (1, copies):
        with (work / "copies.txt").open("w", encoding="utf-8") as file:
            for copy in range(count):
                file.writelines(f"_{copy} ".join(words) + f"_{copy}\n" for words in lines)
        command = [*NNLP, "train", "ngram", file.name, "--pretokenized", "--overwrite"]
        spent, megabytes = measured([*command, f"--output={work / 'scaled'}"])
        print(f"{count:>3} copies{spent:8.1f} s{megabytes:8.0f} MB")


if __name__ == "__main__":
    app = typer.Typer()
    app.command()(compare)
    app.command()(scale)
    app()
