"""What pretrained encoders add to a tagger that learns from a tenth of a treebank.

python benchmarks/encoders.py en_ewt-ud my-elmo my-cove my-bert --lang en --work DIR
"""

from pathlib import Path

import typer
from runs import Lang, Treebank, Work, evaluate_ours, every_nth, train_ours, treebank_files


def compare(treebank: Treebank, encoders: list[str], lang: Lang, work: Work) -> None:
    work.mkdir(parents=True, exist_ok=True)
    train, dev, test = treebank_files(treebank)
    train, errors = every_nth(train, 10, work), []
    for encoder in ["", *encoders]:
        name = Path(encoder).name or "none"
        log = train_ours("tagger", train, dev, lang, work / name, f"encoder={encoder}")
        dev_score, score = (evaluate_ours(work / name, path)["score"] for path in (dev, test))
        errors.append(100 - score)
        print(
            f"{name:<16}dev {dev_score:.2f}  test {score:.2f}  "
            f"{1 - errors[-1] / errors[0]:.1%} fewer errors  {log['seconds']:.0f} s",
            flush=True,
        )


if __name__ == "__main__":
    typer.run(compare)
