"""Each command's time and peak memory, on an input and on ten times as much.

python benchmarks/growth.py CORPORA MODELS --work DIR [--only REGEX]

CORPORA is laid out as for the tests. MODELS has a pipeline of each kind, under the kind's name.
"""

import gzip
import json
import re
import shlex
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path

import typer
from runs import NNLP, Work, measured

# Each {name} is an input, at one size or the other.
TRAIN = {
    "tagger": "{treebank} --set epochs=1",
    "ner": "{entities} --set epochs=2",
    "word2vec": "{news} --set epochs=5",
    "doc2vec": "{news} --set epochs=5",
    "ngram": "{news}",
    "soul": "{news} --set epochs=0.2 --set batch_words=1000",
    "bpe": "{news}",
    "unigram": "{news}",
    "translator": "{source} --target {target} --set epochs=0.1 --set batch_pieces=3000",
    "elmo": "{news} --set epochs=0.05 --set batch_words=2000",
    "cove": "{source} --target {target} --set epochs=0.1 --set batch_words=2000",
    "bert": "{news} --set epochs=0.05 --set batch_words=2000",
    "xlm": "{source} --target {target} --set epochs=0.05 --set batch_words=2000",
    "textcat": "{reviews} --set epochs=1",
    "qa": "{questions} --set epochs=0.2 --set batch_words=2000 --set encoder={models}/bert",
    "choice": "{choices} --set epochs=0.2 --set batch_words=2000 --set encoder={models}/bert",
}
OUTPUT = "--output {out} --overwrite"
QUICK = "tagger", "ner", "word2vec", "ngram", "soul", "unigram", "textcat"
COMMANDS = {
    **{f"train {k}": f"train {k} {TRAIN[k]} --lang en {OUTPUT}" for k in TRAIN},
    **{f"apply {kind}": f"apply {{models}}/{kind} {{shard}}" for kind in QUICK},
    "apply elmo": "apply {models}/elmo {lines}",
    "apply translator": "apply {models}/translator {captions}",
    **{
        f"apply {kind}, {shape}": f"apply {{models}}/{kind} {{{shape}}}"
        for kind in ("tagger", "bert")
        for shape in ("document", "token", "signs")
    },
    "evaluate tagger": "evaluate {models}/tagger {treebank}",
    "evaluate ner": "evaluate {models}/ner {entities} --report {out}.html",
    "evaluate ngram": "evaluate {models}/ngram {news}",
    "metrics": "metrics {output} {reference} --lang de",
    "inspect": "inspect {news}",
    "rescore": "rescore {models}/ngram {hypotheses}",
    "sample": "sample {models}/ngram --count {scale}00",
    "export": f"export {{work}}/train-ngram-{{scale}} --to arpa {OUTPUT}",
    "import": f"import {{work}}/export-{{scale}} {OUTPUT}",
    "neighbours": "neighbours {work}/train-word2vec-{scale} king",
}


def inputs(corpora: Path) -> dict[str, tuple[str, Callable[[int], str]]]:
    """Each one's extension, and its text at a scale. News is all different; the rest repeats."""

    def read(pattern: str, files: int = 1) -> str:
        paths = sorted(corpora.glob(pattern))[:files]
        return "".join(gzip.decompress(path.read_bytes()).decode() for path in paths)

    def repeated(pattern: str) -> Callable[[int], str]:
        return lambda scale: read(pattern) * scale

    def lines(scale: int) -> list[str]:
        return read("news_1b/*", 2).splitlines()[: 1000 * scale]

    def captions(scale: int) -> str:
        return "\n".join(read("multi30k/train.en*").split("\n")[: 1000 * scale])

    def questions(scale: int) -> str:
        return json.dumps(json.loads(read("xquad/*en*"))["data"] * scale)

    def hypotheses(scale: int) -> str:
        rows = enumerate(read("news_1b/*", scale).replace("|", "").splitlines())
        return "".join(f"{i // 10} ||| {text} ||| f= 0 ||| 0\n" for i, text in rows)

    return {
        "news": ("txt", lambda scale: read("news_1b/*", 4 * scale)),
        "shard": ("txt", lambda scale: read("news_1b/*", scale)),
        "lines": ("txt", lambda scale: "\n".join(lines(scale))),
        "document": ("txt", lambda scale: " ".join(lines(scale))),
        "token": ("txt", lambda scale: "acgt" * 50_000 * scale),
        "signs": ("txt", lambda scale: "=" * 10_000 * scale),
        "captions": ("txt", captions),
        "hypotheses": ("txt", hypotheses),
        "treebank": ("conllu", repeated("ud_english_ewt/*train*")),
        "entities": ("conll", repeated("wnut17/*train*")),
        "source": ("en", repeated("multi30k/train.en*")),
        "target": ("de", repeated("multi30k/train.de*")),
        "reviews": ("txt", repeated("sst2/*train*")),
        "questions": ("json", questions),
        "choices": ("tsv", repeated("codah/train*")),
        "output": ("de", repeated("wmt17_en_de/*online-B*")),
        "reference": ("de", repeated("wmt17_en_de/*reference*")),
    }


def main(corpora: Path, models: Path, work: Work, only: str = "") -> None:
    work.mkdir(parents=True, exist_ok=True)
    makers = inputs(corpora)

    @cache
    def file(name: str, scale: int) -> Path:
        suffix, make = makers[name]
        path = work / f"{name}-{scale}.{suffix}"
        if not path.exists():
            path.write_text(make(scale), encoding="utf-8")
        return path

    print("| Command | Seconds | At ten times | MB | At ten times |\n" + "| --- " * 5 + "|")
    for name in filter(re.compile(only).search, COMMANDS):
        figures = []
        for scale in (1, 10):
            out = work / f"{name.replace(' ', '-')}-{scale}"
            given = {n: file(n, scale) for n in makers if f"{{{n}}}" in COMMANDS[name]}
            values = {"models": models, "work": work, "out": out, "scale": scale, **given}
            arguments = [word.format(**values) for word in shlex.split(COMMANDS[name])]
            figures.append(measured([*NNLP, *arguments], _errors_only))
        (short, small), (long, large) = figures
        print(f"| {name} | {short:.1f} | {long:.1f} | {small:,.0f} | {large:,.0f} |", flush=True)


def _errors_only(line: str) -> None:
    if "Error" in line:
        sys.stderr.write(line)


if __name__ == "__main__":
    typer.run(main)
