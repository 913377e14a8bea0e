"""Translate beside transformers' `generate` and CTranslate2.

python benchmarks/translator.py translating MODEL test.en test.de
python benchmarks/translator.py quality MODEL test.en test.de [--moses test.lc.norm.tok.de]
"""

import copy
import random
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import ctranslate2
import spacy
import torch
import typer
from sacremoses import MosesPunctNormalizer, MosesTokenizer
from timing import medians, seconds
from transformers import (
    pipeline,
)

from hf_models import (
    TranslatorConfig,
    TranslatorForSeq2SeqLM,
    metrics,
)
from hf_models.corpora.segments import read_aligned
from hf_models.models.translator.conversion import write_ctranslate2
from hf_models.models.translator.scoring import score_translations

TINY: Any = {"decoder_layers": 4, "vocab_size": 8000}
"""Where Transformer-Tiny differs from our tiny preset. Its weights here are random."""
TASK: Any = "machine-translation"
app = typer.Typer()


def with_generate(task: Any, sources: list[str]) -> list[str]:
    """As a careful user would: sorted by length, in batches of 64."""
    order = sorted(range(len(sources)), key=lambda i: len(sources[i]))
    found: dict[int, str] = {}
    for start in range(0, len(order), 64):
        indices = order[start : start + 64]
        batch = task.tokenizer([sources[i] for i in indices], padding=True, return_tensors="pt")
        texts = task.tokenizer.batch_decode(task.model.generate(**batch), skip_special_tokens=True)
        found |= dict(zip(indices, texts, strict=True))
    return [found[i] for i in range(len(sources))]


@app.command()
def translating(model: Path, source: Path, target: Path) -> None:
    sources, references = read_aligned(source, target)
    nlp, threads = spacy.load(model), torch.get_num_threads()
    task = nlp.get_pipe("nnlp_translator").task  # type: ignore[attr-defined]
    translate = pipeline(TASK, model=str(model / "nnlp_translator"))

    def through_spacy() -> list[str]:
        return [doc._.translation for doc in nlp.pipe(sources)]

    outputs = through_spacy()
    pieces = [task.tokenizer.convert_ids_to_tokens(ids) for ids in task.codec.sources(sources)]
    length = round(sum(map(len, task.codec.targets(outputs))) / len(outputs))
    with tempfile.TemporaryDirectory() as ours, tempfile.TemporaryDirectory() as theirs:
        write_ctranslate2(task.model, task.tokenizer, ours, int8=True)
        tokenizer = copy.deepcopy(task.tokenizer)
        tokenizer.add_tokens([f"<{i}>" for i in range(TINY["vocab_size"] - len(tokenizer))])
        write_ctranslate2(
            TranslatorForSeq2SeqLM(TranslatorConfig(**TINY)), tokenizer, theirs, int8=True
        )
        same, tiny = (
            ctranslate2.Translator(folder, inter_threads=threads, intra_threads=1).translate_batch
            for folder in (ours, theirs)
        )
    forced = {"min_decoding_length": length, "max_decoding_length": length}
    runs: dict[str, Any] = {
        "nlp.pipe": through_spacy,
        "pipeline": partial(translate, sources),
        "CTranslate2, same weights and beam": partial(same, pieces, max_batch_size=32, beam_size=4),
        "CTranslate2, Tiny shape, beam 5": partial(
            tiny, pieces, max_batch_size=32, beam_size=5, **forced
        ),
    }
    times = medians(runs)
    generated: list[str] = []
    with_generate(task, sources[:64])
    times["generate"] = seconds(lambda: generated.extend(with_generate(task, sources)))
    times["nlp, a sentence a call"] = seconds(lambda: list(map(nlp, sources)))
    for name, taken in times.items():
        print(
            f"{name:<36}{len(sources) / taken:>7,.0f} sentences/s {taken / times['nlp.pipe']:5.2f}"
        )
    for name, texts in (("nlp.pipe", outputs), ("generate", generated)):
        print(name, score_translations(texts, references))


def misspelt(text: str, draw: random.Random) -> str:
    """A tenth of the words of four letters or more lose, double or swap a letter."""
    words = text.split()
    for place, word in enumerate(words):
        if len(word) > 3 and word.isalpha() and draw.random() < 0.1:
            i = draw.randrange(1, len(word) - 1)
            middle = draw.choice([word[i + 1], word[i] * 2 + word[i + 1], word[i + 1] + word[i]])
            words[place] = word[:i] + middle + word[i + 2 :]
    return " ".join(words)


@app.command()
def quality(model: Path, source: Path, target: Path, moses: Path | None = None) -> None:
    sources, references = read_aligned(source, target)
    translate, draw = pipeline(TASK, model=str(model / "nnlp_translator")), random.Random(0)
    noisy = [misspelt(text, draw) for text in sources]
    for name, texts, options in [
        ("misspelt", noisy, {}),
        ("misspelt, four segmentations", noisy, {"segmentations": 4}),
        ("greedy", sources, {"beams": 1}),
        ("clean", sources, {}),
    ]:
        outputs = [one["translation_text"] for one in translate(texts, **options)]
        print(name, score_translations(outputs, references))
    if moses:
        lang = moses.name.removesuffix(".gz").rpartition(".")[2]
        normalize, split = MosesPunctNormalizer(lang).normalize, MosesTokenizer(lang).tokenize
        tokens = [split(normalize(text.lower()), return_str=True) for text in outputs]
        bleu = metrics.load("bleu", tokenize="none")
        print("Moses", bleu.compute(predictions=tokens, references=read_aligned(moses)[0])["score"])


if __name__ == "__main__":
    app()
