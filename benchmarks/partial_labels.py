"""Train a tagger on a treebank from which half of the words' labels are removed at random.

python benchmarks/partial_labels.py assets/ud_english_ewt/en_ewt-ud --lang en --work /tmp/ewt
"""

import random

import typer
from runs import Lang, Treebank, Work, evaluate_ours, train_ours, treebank_files

from hf_models.corpora import COLUMNS
from hf_models.corpora.conllu import read_blocks, with_tags


def main(treebank: Treebank, lang: Lang, work: Work) -> None:
    train, dev, test = treebank_files(treebank)
    work.mkdir(parents=True, exist_ok=True)
    draws, unknown = random.Random(0), {str(column): "_" for column in COLUMNS}
    with (work / "half.conllu").open("w", encoding="utf-8") as file:
        for sentence, lines in read_blocks(train):
            tags = [unknown if draws.random() < 0.5 else {} for _ in sentence["words"]]
            print(*with_tags(lines, tags, [[]] * len(tags)), "", sep="\n", file=file)
    for name, corpus in (("half", work / "half.conllu"), ("ours", train)):
        train_ours("tagger", corpus, dev, lang, work / name)
        print(f"{corpus.name}: all-tags accuracy {evaluate_ours(work / name, test)['score']:.2f}")


if __name__ == "__main__":
    typer.run(main)
