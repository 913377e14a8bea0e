"""Train each variant of the tagger, and CRFsuite, on one treebank.

python benchmarks/family.py assets/ud_turkish_imst/tr_imst-ud --lang tr --work /tmp/family

Runs that are already in the work folder are reused.
"""

import time
from collections.abc import Callable
from typing import Any

import torch
import typer
from peers import crfsuite_accuracy, train_crfsuite
from runs import Lang, Treebank, Work, train_ours, treebank_files

from hf_models import TaggingTask, read_conllu

SHORT_RUN = "epochs=30 evaluations=6"
VARIANTS = {
    "default": "",
    "characters": "word_dim=0 affix_buckets=0",
    "words": "char_encoder=none affix_buckets=0",
    "both": "affix_buckets=0",
    "char-rnn": "char_encoder=rnn",
    "window": "context=window",
    "elman": "context=elman",
    "birnn": "context=birnn",
    "softmax": "output_layer=softmax",
    "labeau": "word_dim=0 affix_buckets=0 char_dim=100 char_filters=200 spelling_dim=200 "
    "context=birnn hidden_size=200 num_layers=1 dropout=0 char_dropout=0 weight_dropout=0 "
    "token_dropout=0 join_rate=0 optimizer=adagrad epsilon=0.05 batch_words=20 epochs=8",
    "linear": "network=linear crf_states=2000 dropout=0.2 join_rate=0 contraction_rate=0 "
    "optimizer=adagrad learning_rate=0.5 epsilon=0.003 epochs=12",
}


def main(treebank: Treebank, lang: Lang, work: Work) -> None:
    train, dev, test = treebank_files(treebank)
    work.mkdir(parents=True, exist_ok=True)
    logs = {
        name: train_ours("tagger", train, dev, lang, work / name, f"{SHORT_RUN} {settings}")
        for name, settings in VARIANTS.items()
    }
    if not (work / "crfsuite").exists():
        train_crfsuite(read_conllu(train), work / "crfsuite")

    torch.set_num_threads(1)
    sentences = read_conllu(test)
    words = [sentence["words"] for sentence in sentences]
    size = TaggingTask.count_words(sentences)
    print(f"{'':<12}{'all tags':>10}{'unseen':>10}{'words/s':>10}{'seconds':>10}")
    for name, log in logs.items():
        task = TaggingTask.from_pretrained(work / name / "nnlp_tagger")
        scores = task.evaluate(sentences)
        speed = size / min(timed(task.predict, words)[1] for _ in range(3))
        print(f"{name:<12}{scores['score']:>10.2f}{scores['unseen']:>10.2f}", end="")
        print(f"{speed:>10,.0f}{log['seconds']:>10.0f}", flush=True)
    accuracy, seconds = timed(crfsuite_accuracy, work / "crfsuite", sentences)
    print(f"{'CRFsuite':<12}{accuracy:>10.2f}{size / seconds:>20,.0f}")


def timed(function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    start = time.perf_counter()
    return function(*arguments), time.perf_counter() - start


if __name__ == "__main__":
    typer.run(main)
