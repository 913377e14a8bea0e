"""Time models through the command line, spaCy and transformers, each in a new process.

python benchmarks/interfaces.py sentences.txt my-tagger my-lm en-de ...

Start-up runs to the first result, and other sentences then warm up. The times are medians for one
sentence, for a thousand, and for a thousand as one document. None is read twice, so the file needs
5,000 lines. It needs a quiet machine, and a Unix.
"""

import gc
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any, cast

import typer
from runs import NNLP, peak_megabytes

INTERFACES = "command", "spacy", "transformers"
SINGLES, ROUNDS = 21, 3
TASKS = {
    "nnlp_tagger": "sequence-tagging",
    "nnlp_ner": "sequence-tagging",
    "nnlp_vectors": "sentence-embedding",
    "nnlp_lm": "lm-scoring",
    "nnlp_translator": "machine-translation",
    "nnlp_encoder": "feature-extraction",
    "nnlp_textcat": "text-classification",
    "nnlp_qa": "extractive-qa",
    "nnlp_pieces": "",
    "": "multiple-choice",
}
QUESTION, CHOICES = "Who is there?", ["It rains.", "They leave."]


def component_of(model: Path) -> str:
    return next((path.name for path in model.glob("nnlp_*") if path.is_dir()), "")


def as_input(component: str, text: str) -> Any:
    asked = {
        "nnlp_qa": {"question": QUESTION, "context": text},
        "": {"prompt": text, "choices": CHOICES},
    }
    return asked.get(component, text)


def loaded(interface: str, model: Path) -> Callable[[list[str]], Any]:
    component = component_of(model)
    if interface in ("spacy", "tokenizer"):
        import spacy

        if interface == "tokenizer":  # What spaCy takes to make Docs, with no component.
            blank = spacy.blank("en")
            return lambda texts: list(blank.pipe(texts))
        nlp = spacy.load(model)
        if component == "nnlp_qa":
            answers = cast(Any, nlp.get_pipe(component)).answers
            return lambda texts: list(answers((doc, QUESTION) for doc in nlp.pipe(texts)))
        if component == "nnlp_vectors":
            return lambda texts: [doc.vector for doc in nlp.pipe(texts)]
        return lambda texts: list(nlp.pipe(texts))
    from transformers import AutoTokenizer, pipeline

    import hf_models  # noqa: F401

    if component == "nnlp_pieces":
        return AutoTokenizer.from_pretrained(model / component)
    task: Any = TASKS[component]
    options: Any = {"return_tensors": True} if interface == "tensors" else {}
    run = pipeline(task, model=str(model / component), **options)
    return lambda texts: run([as_input(component, text) for text in texts])


def serve(interface: str, model: Path) -> None:
    """Run each line's list of texts, and print an empty line when it is done."""
    run = loaded(interface, model)
    for line in sys.stdin:
        run(json.loads(line))
        gc.freeze()  # Or one job would pay for a collection that walks all the imports.
        print(flush=True)


def measure(interface: str, model: Path, jobs: list[list[str]]) -> tuple[list[float], float]:
    """The seconds for each job, and the peak megabytes."""
    component = component_of(model)
    command = [sys.executable, __file__, "--serve", interface, str(model)]
    if interface == "command":
        command = [*NNLP, "apply", str(model), "--format=jsonl"]
    pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    times, start = [], time.perf_counter()
    with subprocess.Popen(command, bufsize=0, **pipes) as process:
        assert process.stdin
        assert process.stdout
        for texts in jobs:
            inputs = [as_input(component, t) for t in texts] if interface == "command" else [texts]
            lines = (one if isinstance(one, str) else json.dumps(one) for one in inputs)
            content = "".join(f"{line}\n" for line in lines).encode()
            threading.Thread(target=os.write, args=(process.stdin.fileno(), content)).start()
            waiting = len(inputs)
            while waiting and (output := process.stdout.read(2**20)):
                waiting -= output.count(b"\n")
            times.append(time.perf_counter() - start)
            start = time.perf_counter()
        process.stdin.close()
        return times, peak_megabytes(process)


def main(text: Path, models: list[Path], sentences: int = 1000) -> None:
    lines = filter(str.strip, text.read_text(encoding="utf-8").split("\n"))
    sizes = 1, sentences // 5, *[1] * SINGLES, *[sentences] * (ROUNDS + 1)
    jobs = [list(islice(lines, size)) for size in sizes]
    jobs[-1] = [" ".join(jobs[-1])]
    print("| Model | Interface | Start-up, s | One, ms | Many, ms | Ratio | Long, ms | MB |")
    print("| --- " * 8 + "|")
    _print_rows("", {"tokenizer": measure("tokenizer", models[0], jobs)})
    for model in models:
        interfaces = INTERFACES if component_of(model) else INTERFACES[::2]
        others = ["tensors"] * (component_of(model) == "nnlp_encoder")
        _print_rows(model.name, {one: measure(one, model, jobs) for one in (*interfaces, *others)})


def _print_rows(name: str, results: dict[str, tuple[list[float], float]]) -> None:
    bulk = {one: median(times[-1 - ROUNDS : -1]) for one, (times, _) in results.items()}
    for interface, (times, megabytes) in results.items():
        single, many = 1000 * median(times[2 : 2 + SINGLES]), 1000 * bulk[interface]
        ratio = bulk[interface] / min(bulk.values())
        figures = f"{times[0]:.1f} | {single:.1f} | {many:,.0f} | {ratio:.2f}"
        print(f"| {name} | {interface} | {figures} | {1000 * times[-1]:,.0f} | {megabytes:,.0f} |")
        sys.stdout.flush()


if __name__ == "__main__":
    if sys.argv[1:2] == ["--serve"]:
        serve(sys.argv[2], Path(sys.argv[3]))
    else:
        typer.run(main)
