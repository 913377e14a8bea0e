"""Train our tagger and spaCy's tagger + morphologizer on one treebank, and compare them.

python benchmarks/tagger.py assets/ud_english_ewt/en_ewt-ud --lang en --work /tmp/ewt

It needs a quiet machine, and a Unix. Runs that are already in the work folder are reused.
"""

import json
import time
from pathlib import Path
from typing import Any

import spacy
import typer
from peers import MAX_EPOCHS, efficiency_config
from runs import Lang, Treebank, Work, evaluate_ours, train_ours, treebank_files
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from speed import compare_speed, load_float32

from hf_models import metrics, read_conllu
from hf_models.corpora import TaggedSentence
from spacy_nnlp.components.tagged_docs import tokens_to_sentence

SENTENCES_IN_DOC = 50


def main(treebank: Treebank, lang: Lang, work: Work) -> None:
    train, dev, test = treebank_files(treebank)
    work.mkdir(parents=True, exist_ok=True)
    ours, theirs = work / "ours", work / "spacy"
    if not theirs.with_suffix(".json").exists():
        train_theirs(train, dev, lang, theirs)
    train_ours("tagger", train, dev, lang, ours)
    compare_training(ours, theirs)
    compare_accuracy(ours, theirs, read_conllu(test))
    print(f"Our calibration error: {evaluate_ours(ours, test)['calibration_error']:.2f} of 100")
    compare_speed(ours, theirs, dev, test)


def train_theirs(train: Path, dev: Path, lang: str, output: Path) -> None:
    """spaCy's `efficiency` config and its own loop. Its clock leaves out start-up and reading."""
    from spacy.training.initialize import init_nlp
    from spacy.training.loop import create_train_batches, train_while_improving

    sentences = read_conllu(dev)
    has_xpos = any(any(sentence["xpos"]) for sentence in sentences)
    components = ["tagger", "morphologizer"] if has_xpos else ["morphologizer"]
    config = efficiency_config(lang, components, {"@readers": "nnlp.Corpus.v1"}, train, dev)
    nlp = init_nlp(config)
    settings = spacy.registry.resolve(nlp.config.interpolate()["training"])
    examples: list[Example] = list(spacy.registry.resolve(config["corpora"])["train"](nlp))
    steps = train_while_improving(
        nlp,
        settings["optimizer"],
        create_train_batches(nlp, lambda _: examples, settings["batcher"], MAX_EPOCHS),
        lambda: (accuracy(nlp, sentences), {}),
        exclude=[],
        annotating_components=[],
        before_update=None,
        **{
            name: settings[name]
            for name in (
                "dropout",
                "eval_frequency",
                "accumulate_gradient",
                "patience",
                "max_steps",
            )
        },
    )
    start, curve = time.perf_counter(), []
    for _, info, is_best in steps:
        if is_best is not None:
            curve.append((time.perf_counter() - start, info["score"]))
        if is_best:
            nlp.to_disk(output)
    log = {"curve": curve, "seconds": time.perf_counter() - start}
    output.with_suffix(".json").write_text(json.dumps(log))


def accuracy(nlp: Language, sentences: list[TaggedSentence], in_doc: int = 1) -> float:
    """All-tags accuracy with gold words, `in_doc` sentences to a Doc and no boundaries set."""
    groups = spacy.util.minibatch(sentences, in_doc)
    docs = nlp.pipe(Doc(nlp.vocab, [w for s in group for w in s["words"]]) for group in groups)
    tokens = (token for doc in docs for token in doc)
    predicted: list[Any] = [
        tokens_to_sentence([next(tokens) for _ in s["words"]]) for s in sentences
    ]
    for sentence in predicted:
        sentence["feats"] = [feats or "_" for feats in sentence["feats"]]
    return float(
        metrics.load("tag_accuracy").compute(predictions=predicted, references=sentences)["score"]
    )


def compare_training(ours: Path, theirs: Path) -> None:
    our_log, their_log = (json.loads(p.with_suffix(".json").read_text()) for p in (ours, theirs))
    their_time, best = max(their_log["curve"], key=lambda point: point[1])
    our_time = next((seconds for seconds, score in our_log["curve"] if score >= best), float("nan"))
    size = sum(path.stat().st_size for path in ours.rglob("*") if path.is_file()) / 1e6
    print(f"Seconds to spaCy's best dev accuracy, {best:.2f}: ", end="")
    print(f"spaCy {their_time:.0f}, ours {our_time:.0f} ({our_time / their_time:.2f} of it)")
    print(
        f"Whole run: spaCy {their_log['seconds']:.0f} s; ours {our_log['seconds']:.0f} s, ", end=""
    )
    print(f"{our_log['peak_mb']:.0f} MB of memory, {size:.1f} MB saved")


def compare_accuracy(ours: Path, theirs: Path, sentences: list[TaggedSentence]) -> None:
    print(f"{'All-tags test accuracy':<24}{'sentences':>10}{f'{SENTENCES_IN_DOC} to a Doc':>14}")
    for name, nlp in (
        ("spaCy", spacy.load(theirs)),
        ("ours", spacy.load(ours)),
        ("ours, float32", load_float32(ours)),
    ):
        alone, joined = (accuracy(nlp, sentences, size) for size in (1, SENTENCES_IN_DOC))
        print(f"{name:<24}{alone:>10.2f}{joined:>14.2f}", flush=True)


if __name__ == "__main__":
    typer.run(main)
