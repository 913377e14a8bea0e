"""Language identification from scratch, on a folder with one text's translations, a file each.

python benchmarks/languages.py udhr_langid --work DIR

The files say the same things, so each is split by position: 70% to train, 10% dev and 20% test.
"""

from collections import Counter
from pathlib import Path

import typer
from runs import Work, evaluate_ours, train_ours

from hf_models.corpora.text import read_lines

SHARES = {"train": (0, 0.7), "dev": (0.7, 0.8), "test": (0.8, 1)}


def main(folder: Path, work: Work) -> None:
    work.mkdir(parents=True, exist_ok=True)
    texts = {
        path.name.partition(".")[0]: [line.strip() for _, line in read_lines(path) if line.strip()]
        for path in sorted(folder.iterdir())
    }
    for split, (start, end) in SHARES.items():
        rows = (
            f"{language} {line}\n"
            for language, lines in texts.items()
            for line in lines[round(start * len(lines)) : round(end * len(lines))]
        )
        (work / f"{split}.txt").write_text("".join(rows), encoding="utf-8")
    log = train_ours("textcat", work / "train.txt", work / "dev.txt", "xx", work / "model")
    # A heading such as "Artikel 25" is in several languages, so no model could place it.
    copies = Counter(line for lines in texts.values() for line in set(lines))
    tested = (work / "test.txt").read_text("utf-8").splitlines(keepends=True)
    own = (row for row in tested if copies[row.partition(" ")[2].strip()] == 1)
    (work / "unambiguous.txt").write_text("".join(own), encoding="utf-8")
    print(f"Trained in {log['seconds']:.0f} s")
    for name in ("test", "unambiguous"):
        print(name, evaluate_ours(work / "model", work / f"{name}.txt"))


if __name__ == "__main__":
    typer.run(main)
