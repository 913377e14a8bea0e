"""What word vectors add to a tagger or an entity recogniser, frozen and trained further.

python benchmarks/word_table.py ner VECTORS TRAIN DEV TEST --lang en --work DIR
"""

from pathlib import Path
from typing import Annotated

import typer
from runs import Lang, Work, evaluate_ours, every_nth, train_ours


def compare(
    kind: str,
    vectors: Path,
    train: Path,
    dev: Path,
    test: Path,
    lang: Lang,
    work: Work,
    every: Annotated[int, typer.Option(help="Train on every nth sentence of a treebank.")] = 1,
) -> None:
    work.mkdir(parents=True, exist_ok=True)
    if every > 1:
        train = every_nth(train, every, work)
    trained = f"vectors={vectors}"
    cases = {"none": "", "frozen": f"{trained} freeze_vectors=true", "trained": trained}
    for name, settings in cases.items():
        train_ours(kind, train, dev, lang, work / name, settings)
        dev_score, score = (evaluate_ours(work / name, path)["score"] for path in (dev, test))
        print(f"{name:<10}dev {dev_score:.2f}  test {score:.2f}", flush=True)


if __name__ == "__main__":
    typer.run(compare)
