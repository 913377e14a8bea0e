"""Train vectors beside gensim, with the same settings and threads, and score both.

python benchmarks/vectors.py CORPUS_FOLDER EVALUATION_FILE... --work DIR
"""

import json
import subprocess
import sys
import time
from pathlib import Path
from typing import Annotated, Any

import torch
import typer
from runs import NNLP, Work, measured

from hf_models import Doc2VecTask, Word2VecTask, read_benchmark, train_vectors
from hf_models.corpora.plain import corpus_files
from hf_models.corpora.text import read_lines

SHARED = {"dim": 100, "window": 5, "negatives": 5, "min_count": 5, "sample": 0.001}
EPOCHS = 5
CASES: dict[str, dict[str, Any]] = {
    "skip-gram": {},
    "skip-gram-300": {"dim": 300},
    "cbow": {"architecture": "cbow"},
    "skip-gram-hierarchical": {"objective": "hierarchical"},
    "cbow-hierarchical": {"architecture": "cbow", "objective": "hierarchical"},
    "dm": {"architecture": "dm"},
    "dbow": {"architecture": "dbow"},
}
# A process of its own, which pays for no imports but gensim's.
GENSIM = """
import json, sys, time
from gensim.models import Doc2Vec, Word2Vec

text, output, options = sys.argv[1], sys.argv[2], json.loads(sys.argv[3])
model = (Doc2Vec if "dm" in options else Word2Vec)(**options)
model.build_vocab(corpus_file=text)
start = time.perf_counter()
sizes = {"total_words": model.corpus_total_words, "total_examples": model.corpus_count}
model.train(corpus_file=text, epochs=model.epochs, **sizes)
print(time.perf_counter() - start)
model.wv.save_word2vec_format(output, binary=True)
"""


def gensim_options(settings: dict[str, Any], rate: float, threads: int) -> dict[str, Any]:
    architecture = settings.get("architecture", "skipgram")
    is_tree = settings.get("objective") == "hierarchical"
    own: Any = {"skipgram": {"sg": 1}, "dm": {"dm": 1}, "dbow": {"dm": 0, "dbow_words": 1}}
    return {
        **own.get(architecture, {}),
        **{name: settings[name] for name in ("window", "min_count", "sample")},
        "vector_size": settings["dim"],
        "hs": int(is_tree),
        "negative": 0 if is_tree else settings["negatives"],
        "alpha": rate,
        "epochs": EPOCHS,
        "workers": threads,
    }


def compare(
    corpus: Path,
    evaluation_files: list[Path],
    work: Work,
    case: Annotated[list[str] | None, typer.Option(help="By default, all.")] = None,
    learning_rate: float = 0.05,
    seed: int = 0,
    threads: int = torch.get_num_threads(),
) -> None:
    """The corpus is put in lower case, and split at white space."""
    work.mkdir(parents=True, exist_ok=True)
    text, their_file = work / "corpus.txt", work / "gensim.bin"
    with text.open("w", encoding="utf-8") as file:
        for path in corpus_files([corpus]):
            file.writelines(f"{line.lower()}\n" for _, line in read_lines(path))
    records = Word2VecTask.read(text, splitting_rules={})
    benchmarks = list(map(read_benchmark, evaluation_files))
    schedule: Any = {"epochs": EPOCHS, "learning_rate": learning_rate, "threads": threads}
    train_vectors(Word2VecTask.build(["a b"] * 5, sample=0), ["a b"])  # Loads the kernel.
    print("Seconds of training, then", *(path.name for path in evaluation_files))
    for name in case or CASES:
        settings = {**SHARED, **CASES[name]}
        options = json.dumps({**gensim_options(settings, learning_rate, threads), "seed": seed})
        torch.manual_seed(seed)
        start = time.perf_counter()
        output = subprocess.check_output([sys.executable, "-c", GENSIM, text, their_file, options])
        their_whole, their_seconds = time.perf_counter() - start, float(output)
        task = (Doc2VecTask if name in ("dm", "dbow") else Word2VecTask).build(records, **settings)
        start = time.perf_counter()
        train_vectors(task, records, seed=seed, **schedule)
        seconds = time.perf_counter() - start
        theirs = Word2VecTask.from_file(their_file, records)
        for who, spent, vectors in (("gensim", their_seconds, theirs), ("ours", seconds, task)):
            scores = "".join(f"{vectors.evaluate(one)['score']:8.1f}" for one in benchmarks)
            print(
                f"{name:<24}{who:<8}{spent:8.1f}{their_seconds / spent:6.1f}x{scores}", flush=True
            )
        if name == "skip-gram":
            sets = [f"--set={key}={value}" for key, value in {**settings, **schedule}.items()]
            command = [*NNLP, "train", "word2vec", str(text), f"--output={work / 'ours'}", *sets]
            for splitting in (["--pretokenized"], []):
                ours, _ = measured([*command, "--overwrite", *splitting])
                print(f"whole command: gensim {their_whole:.1f}, ours {ours:.1f}", end=" ")
                print(f"({their_whole / ours:.1f}x)", *splitting, flush=True)


if __name__ == "__main__":
    typer.run(compare)
