"""Train spaCy's parser on its default tok2vec and on ours, and compare them.

python benchmarks/parser.py assets/ud_turkish_imst/tr_imst-ud --lang tr --work /tmp/parser

Runs that are already in the work folder are reused.
"""

from pathlib import Path

import spacy
import torch
import typer
from peers import efficiency_config, train_spacy
from runs import Lang, Treebank, Work, treebank_files
from spacy.tokens import DocBin
from spacy.training import Corpus
from spacy.training.converters import conllu_to_docs

from hf_models.corpora.text import read_lines

CONFIG = Path(__file__).parent.parent / "configs" / "parser.cfg"
ROUNDS = 5


def main(treebank: Treebank, lang: Lang, work: Work) -> None:
    work.mkdir(parents=True, exist_ok=True)
    train, dev, test = (convert(path, work) for path in treebank_files(treebank))
    reader = {"@readers": "spacy.Corpus.v1", "gold_preproc": True}
    default = efficiency_config(lang, ["parser"], reader, train, dev)
    ours = default.copy()
    ours["components"]["tok2vec"] = spacy.util.load_config(CONFIG)["components"]["tok2vec"]
    listener = ours["components"]["parser"]["model"]["tok2vec"]
    listener["width"] = ours["components"]["tok2vec"]["model"]["width"]
    configs = {"default": default, "ours": ours}
    models = {name: spacy.load(train_spacy(configs[name], work / name)) for name in configs}
    torch.set_num_threads(1)
    rounds = [
        {name: nlp.evaluate(Corpus(test, gold_preproc=True)(nlp)) for name, nlp in models.items()}
        for _ in range(ROUNDS)
    ]
    for name, scores in rounds[0].items():
        speed = sorted(one[name]["speed"] for one in rounds)[ROUNDS // 2]
        print(f"{name:<8} LAS {scores['dep_las']:.2%}, UAS {scores['dep_uas']:.2%}, ", end="")
        print(f"{speed:,.0f} words/s, trained in {(work / name / 'seconds').read_text()} s")


def convert(path: Path, work: Path) -> Path:
    text = "\n".join(line for _, line in read_lines(path))
    output = work / f"{path.name}.spacy"
    DocBin(docs=conllu_to_docs(text, n_sents=1, no_print=True)).to_disk(output)
    return output


if __name__ == "__main__":
    typer.run(main)
