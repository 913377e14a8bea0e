"""Train our NER model and spaCy's on one corpus, and compare them.

python benchmarks/ner.py train.iob2 dev.iob2 test.iob2 --lang da --work /tmp/danish

It needs a quiet machine, and a Unix. Runs that are already in the work folder are reused.
"""

from pathlib import Path

import spacy
import typer
from peers import efficiency_config, train_spacy
from runs import Lang, Work, evaluate_ours, train_ours
from speed import compare_speed

from spacy_nnlp.corpus import entity_corpus


def main(train: Path, dev: Path, test: Path, lang: Lang, work: Work) -> None:
    config = efficiency_config(lang, ["ner"], {"@readers": "nnlp.EntityCorpus.v1"}, train, dev)
    theirs, ours = train_spacy(config, work / "spacy"), work / "ours"
    log = train_ours("ner", train, dev, lang, ours)
    print(f"{'Test entities':<16}{'F1':>8}{'P':>8}{'R':>8}")
    for name, folder in (("spaCy", theirs), ("ours", ours)):
        nlp = spacy.load(folder)
        scores = nlp.evaluate(list(entity_corpus(test)(nlp)))
        print(f"{name:<16}" + "".join(f"{100 * scores[f'ents_{n}']:>8.2f}" for n in "fpr"))
    print(f"Our calibration error: {evaluate_ours(ours, test)['calibration_error']:.2f} of 100")
    print(f"Our run: {log['seconds']:.0f} s, {log['peak_mb']:.0f} MB of memory")
    compare_speed(ours, theirs, dev, test)


if __name__ == "__main__":
    typer.run(main)
