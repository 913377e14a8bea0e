"""Our components beside transformers' stock pipelines, on the same checkpoints, on the CPU.

python benchmarks/checkpoints.py stsa.binary.test en_ewt-ud-test.iob2 dev-v1.1.json

Texts come in their files' order, and so in mixed lengths. It needs a quiet machine.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import spacy
import torch
import typer
from timing import medians
from transformers import AutoModelForQuestionAnswering, AutoTokenizer, pipeline

from hf_models import NerTask, QaTask, TextcatTask, metrics
from hf_models.corpora.entity_records import entity_tags
from hf_models.entities import entities_of
from hf_models.models.labelling.passage import Passage

SENTIMENT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
ENTITIES = "dslim/bert-base-NER"
ENCODER = "distilbert/distilbert-base-uncased"
ANSWERS = "distilbert/distilbert-base-cased-distilled-squad"

Run = Callable[[list[Any]], list[Any]]


def compare(name: str, inputs: list[Any], ours: Run, theirs: Run, score: Any, timed: int) -> None:
    """Scores are on all the inputs, and times on the first `timed`."""
    scores = [score(run(inputs)) for run in (ours, theirs)]
    some = inputs[:timed]
    times = medians({"ours": lambda: ours(some), "theirs": lambda: theirs(some)}).values()
    speeds = [len(some) / seconds for seconds in times]
    print(
        f"{name:<10}ours {speeds[0]:.1f}/s, {scores[0]:.2f}  stock {speeds[1]:.1f}/s, "
        f"{scores[1]:.2f}  {speeds[0] / speeds[1]:.2f}x",
        flush=True,
    )


def component(factory: str, checkpoint: str, batch_size: int) -> Run:
    nlp = spacy.blank("en")
    pipe: Any = nlp.add_pipe(factory, config={"device": "cpu"})
    pipe.from_pretrained(checkpoint)
    return lambda texts: list(nlp.pipe(texts, batch_size=batch_size))


def classes(path: Path, batch_size: int) -> None:
    records, ours = TextcatTask.read(path), component("nnlp_textcat", SENTIMENT, batch_size)
    stock = pipeline("text-classification", SENTIMENT, device="cpu", batch_size=batch_size)
    gold = np.array([record["label"] == "1" for record in records])
    compare(
        "textcat",
        [record["text"] for record in records],
        lambda texts: [doc.cats["POSITIVE"] > 0.5 for doc in ours(texts)],
        lambda texts: [one["label"] == "POSITIVE" for one in stock(texts)],
        lambda found: 100 * (gold == found).mean(),
        timed=256,
    )


def entities(path: Path, batch_size: int) -> None:
    """The corpus has no MISC, so those entities are left out."""
    records, ours = NerTask.read(path), component("nnlp_ner", ENTITIES, batch_size)
    options: Any = {"device": "cpu", "batch_size": batch_size, "aggregation_strategy": "first"}
    stock = pipeline("token-classification", ENTITIES, **options)
    passages = [Passage.from_words(record["words"]) for record in records]
    gold = {
        (i, passage.spans[start][0], passage.spans[end - 1][1], label)
        for i, (record, passage) in enumerate(zip(records, passages, strict=True))
        for start, end, label in entities_of(entity_tags(record))
    }

    def f1(found: list[Any]) -> float:
        spans = {(i, *one) for i, some in enumerate(found) for one in some if one[2] != "MISC"}
        return 200 * len(spans & gold) / (len(spans) + len(gold))

    compare(
        "ner",
        [passage.text for passage in passages],
        lambda texts: [[(e.start_char, e.end_char, e.label_) for e in d.ents] for d in ours(texts)],
        lambda texts: [
            [(e["start"], e["end"], e["entity_group"]) for e in s] for s in stock(texts)
        ],
        f1,
        timed=256,
    )


def vectors(path: Path, batch_size: int) -> None:
    """The score is 100 times the least cosine with the stock vector of a text's first word."""
    texts = [record["text"] for record in TextcatTask.read(path)[:256]]
    ours = component("nnlp_encoder", ENCODER, batch_size)
    stock: Any = pipeline("feature-extraction", ENCODER, device="cpu", batch_size=batch_size)
    sizes = [len(stock.tokenizer.tokenize(doc[0].text)) for doc in ours(texts)]

    def theirs(some: list[str]) -> list[Any]:
        states = stock(some, return_tensors=True)
        return [one[0, 1 : 1 + size].mean(dim=0) for one, size in zip(states, sizes, strict=True)]

    expected = torch.stack(theirs(texts))
    compare(
        "encoder",
        texts,
        lambda some: [torch.from_numpy(doc.tensor[0]) for doc in ours(some)],
        theirs,
        lambda found: 100 * torch.cosine_similarity(torch.stack(found), expected).min(),
        timed=256,
    )


def answers(path: Path, batch_size: int) -> None:
    """There is no stock pipeline, so the peer is the usual loop, on every 20th question."""
    records = QaTask.read(path)[::20]
    ours = pipeline("extractive-qa", ANSWERS, device="cpu", batch_size=batch_size)  # type: ignore[call-overload]
    model = AutoModelForQuestionAnswering.from_pretrained(ANSWERS)
    tokenizer = AutoTokenizer.from_pretrained(ANSWERS)

    @torch.inference_mode()
    def answer(some: list[Any]) -> list[str]:
        sides = [record["question"] for record in some], [record["context"] for record in some]
        batch = tokenizer(*sides, padding=True, truncation="only_second", return_tensors="pt")
        outputs, found = model(**batch), []
        for i, record in enumerate(some):
            inside = torch.tensor([side == 1 for side in batch.sequence_ids(i)])
            spans = (inside[:, None] & inside).triu().tril(29)
            sums = outputs.start_logits[i, :, None] + outputs.end_logits[i]
            first, last = divmod(int(sums.masked_fill(~spans, -torch.inf).argmax()), len(inside))
            start, end = batch.token_to_chars(i, first).start, batch.token_to_chars(i, last).end
            found.append(record["context"][start:end])
        return found

    def f1(found: list[str]) -> Any:
        gold = [record["answers"] for record in records]
        return metrics.load("answer_f1").compute(predictions=found, references=gold)["f1"]

    compare(
        "qa",
        records,
        lambda some: [one["answer"] for one in ours(some)],
        lambda some: [one for b in spacy.util.minibatch(some, batch_size) for one in answer(b)],
        f1,
        timed=32,
    )


def main(sst: Path, iob: Path, squad: Path, batch_size: int = 32) -> None:
    classes(sst, batch_size)
    entities(iob, batch_size)
    vectors(sst, batch_size)
    answers(squad, batch_size)


if __name__ == "__main__":
    typer.run(main)
