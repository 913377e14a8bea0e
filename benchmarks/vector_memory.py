"""The time and peak memory of one epoch of `nnlp train word2vec`, on a corpus and on ten copies.

python benchmarks/vector_memory.py CORPUS --work DIR
"""

from pathlib import Path

import typer
from runs import NNLP, Work, measured


def measure(corpus: Path, work: Work) -> None:
    """With min_count=5 the copies keep every word, and with 50 the same words as the original."""
    for copies, min_count in ((1, 5), (10, 50), (10, 5)):
        command = [*NNLP, "train", "word2vec", *[str(corpus)] * copies, f"--output={work / 'v'}"]
        options = ["--overwrite", "--set=epochs=1", f"--set=min_count={min_count}"]
        seconds, megabytes = measured([*command, *options])
        print(f"{copies:>2} copies, min_count={min_count:<3}{seconds:6.1f} s{megabytes:7.0f} MB")


if __name__ == "__main__":
    typer.run(measure)
