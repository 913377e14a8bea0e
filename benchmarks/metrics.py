"""Time each metric's `evaluate` module beside its reference library.

python benchmarks/metrics.py HYPOTHESES REFERENCE --lang de
"""

import subprocess
import sys
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import jiwer
import sacrebleu
import typer
from nltk.translate.meteor_score import meteor_score
from rouge_score.rouge_scorer import RougeScorer
from runs import NNLP, Lang
from timing import medians

from hf_models import metrics
from hf_models.corpora.segments import read_aligned
from hf_models.metrics.comparison.stems import stemmer_for


def peers(found: list[str], wanted: list[str], lang: str) -> dict[str, Any]:
    ours: Any = stemmer_for(lang)
    stages = {
        "stemmer": SimpleNamespace(stem=ours.stem.__wrapped__),
        "wordnet": SimpleNamespace(synsets=lambda word: []),
    }
    rouge = RougeScorer(["rouge1", "rouge2", "rougeL"])

    def mean(scores: Any) -> float:
        return float(100 * sum(scores) / len(found))

    def split() -> list[Any]:
        tokenize: Any = sacrebleu.BLEU().tokenizer
        return [[tokenize(t).split() for t in pair] for pair in zip(found, wanted, strict=True)]

    words = split()
    return {
        "bleu": lambda: sacrebleu.corpus_bleu(found, [wanted]).score,
        "chrf": lambda: sacrebleu.corpus_chrf(found, [wanted]).score,
        "rouge": lambda: mean(one["rougeL"].fmeasure for one in map(rouge.score, wanted, found)),
        "wer": lambda: 100 * jiwer.wer(wanted, found),
        "meteor": lambda: mean(meteor_score([b], a, **stages) for a, b in split()),
        "meteor, with NLTK's words split beforehand": lambda: mean(
            meteor_score([b], a, **stages) for a, b in words
        ),
    }


def main(hypotheses: Path, reference: Path, lang: Lang = "en") -> None:
    found, wanted = read_aligned(hypotheses, reference)
    for size in (len(found), 20):
        for label, theirs in peers(found[:size], wanted[:size], lang).items():
            name = label.partition(",")[0]
            inputs = {"predictions": found[:size], "references": wanted[:size]}
            options = {"lang": lang} if name == "meteor" else {}
            ours = partial(metrics.load(name).compute, **inputs, **options)
            times = medians({"ours": ours, "theirs": theirs})
            print(
                f"{label}, {size} lines: {ours()['score']:8.4f} {theirs():8.4f} "
                f"{1000 * times['ours']:8.1f} ms {1000 * times['theirs']:8.1f} ms "
                f"{times['theirs'] / times['ours']:5.1f}x"
            )
    peer = [sys.executable, "-m", "sacrebleu", str(reference), "-i", str(hypotheses)]
    commands = {
        "nnlp metrics": [*NNLP, "metrics", str(hypotheses), str(reference), f"--lang={lang}"],
        "sacrebleu": [*peer, "-m", "bleu", "chrf", "--confidence"],
    }
    run = partial(subprocess.run, check=True, capture_output=True)
    print(medians({name: partial(run, command) for name, command in commands.items()}))


if __name__ == "__main__":
    typer.run(main)
