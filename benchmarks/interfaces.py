"""Time models through the command line, spaCy and transformers, each in a new process.

python benchmarks/interfaces.py sentences.txt my-tagger my-lm en-de ...

Each gets one sentence, a thousand, and a thousand others as one document. Start-up runs to the
first result, and a batch of other sentences then warms up. It needs a quiet machine, and a Unix.
"""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

import typer

INTERFACES = "command", "spacy", "transformers"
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
    if interface == "spacy":
        import spacy

        nlp = spacy.load(model)
        if component == "nnlp_qa":
            return lambda texts: [doc._.answer(QUESTION) for doc in nlp.pipe(texts)]
        if component == "nnlp_vectors":
            return lambda texts: [doc.vector for doc in nlp.pipe(texts)]
        return lambda texts: list(nlp.pipe(texts))
    from transformers import AutoTokenizer, pipeline

    import hf_models  # noqa: F401

    if component == "nnlp_pieces":
        return AutoTokenizer.from_pretrained(model / component)
    task: Any = TASKS[component]
    run = pipeline(task, model=str(model / component))
    return lambda texts: run([as_input(component, text) for text in texts])


def serve(interface: str, model: Path) -> None:
    """Run each line's list of texts, and print an empty line when it is done."""
    run = loaded(interface, model)
    for line in sys.stdin:
        run(json.loads(line))
        print(flush=True)


def measure(interface: str, model: Path, jobs: list[list[str]]) -> tuple[list[float], float]:
    """The seconds for each job that the interface can do, and the peak megabytes."""
    component = component_of(model)
    command = [sys.executable, __file__, "--serve", interface, str(model)]
    if interface == "command":
        command = [sys.executable, "-m", "spacy_nnlp", "apply", str(model), "--format=jsonl"]
    pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    times, start = [], time.perf_counter()
    with subprocess.Popen(command, **pipes) as process:
        assert process.stdin
        assert process.stdout
        for texts in jobs:
            inputs = [as_input(component, t) for t in texts] if interface == "command" else [texts]
            lines = (one if isinstance(one, str) else json.dumps(one) for one in inputs)
            content = "".join(f"{line}\n" for line in lines).encode()
            threading.Thread(target=os.write, args=(process.stdin.fileno(), content)).start()
            if len(list(islice(process.stdout, len(inputs)))) < len(inputs):
                break
            times.append(time.perf_counter() - start)
            start = time.perf_counter()
        process.stdin.close()
        usage = os.wait4(process.pid, 0)[2]
    return times, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def main(text: Path, models: list[Path], sentences: int = 1000) -> None:
    from hf_models.corpora.text import read_lines

    lines = (line for _, line in read_lines(text) if line.strip())
    jobs = [list(islice(lines, size)) for size in (1, sentences // 5, 1, sentences, sentences)]
    jobs[-1] = [" ".join(jobs[-1])]
    headings = "start-up, s", "one, ms", "many, ms", "long, ms", "peak MB"
    print(f"{'':<28}" + "".join(f"{heading:>12}" for heading in headings))
    for model in models:
        for interface in INTERFACES if component_of(model) else INTERFACES[::2]:
            times, megabytes = measure(interface, model, jobs)
            cells = [f"{times[0]:.1f}", *(f"{1000 * one:,.1f}" for one in times[2:])]
            cells = [*cells, *["fails"] * (4 - len(cells)), f"{megabytes:,.0f}"]
            print(
                f"{model.name:<14}{interface:<14}" + "".join(f"{c:>12}" for c in cells), flush=True
            )


if __name__ == "__main__":
    if sys.argv[1:2] == ["--serve"]:
        serve(sys.argv[2], Path(sys.argv[3]))
    else:
        typer.run(main)
