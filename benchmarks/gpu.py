"""Every comparison that has a target on a GPU. It needs pytorch-crf, and not spaCy.

python benchmarks/gpu.py en_ewt-ud-train.conllu train.en train.de corpus.txt
"""

import random
import tempfile
from pathlib import Path
from typing import Any

import crf
import torch
import torchcrf
import translator_training
import typer
from step_clock import Clock
from timing import seconds
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

from hf_models import TaggingTask, Word2VecTask, train_vectors
from hf_models.training.schedule import TrainingSettings
from hf_models.training.trainer import train


class PlainTagger(nn.Module):
    """The usual character CNN, BiLSTM and CRF, at our sizes."""

    def __init__(self, config: Any) -> None:
        super().__init__()
        self.chars = nn.Embedding(config.alphabet_size, config.char_dim, padding_idx=0)
        self.cnn = nn.Conv1d(
            config.char_dim, config.char_filters, config.char_width, padding="same"
        )
        self.spelling = nn.Linear(config.char_filters, config.spelling_dim)
        self.words = nn.Embedding(config.vocab_size, config.word_dim)
        sizes = config.spelling_dim + config.word_dim, config.hidden_size, config.num_layers
        self.lstm = nn.LSTM(*sizes, batch_first=True, dropout=config.dropout, bidirectional=True)
        self.output = nn.Linear(2 * config.hidden_size, config.num_labels)
        self.crf = torchcrf.CRF(config.num_labels, batch_first=True)

    def forward(self, words: Tensor, chars: Tensor, tags: Tensor, lengths: Tensor) -> Any:
        mask = words > 0
        spelt = self.spelling(self.cnn(self.chars(chars).mT).amax(dim=2))
        spelt = spelt.new_zeros(*mask.shape, spelt.shape[1]).index_put((mask,), spelt)
        vectors = torch.cat([spelt, self.words(words)], dim=2)
        packed = pack_padded_sequence(vectors, lengths, batch_first=True, enforce_sorted=False)
        states = pad_packed_sequence(self.lstm(packed)[0], batch_first=True)[0]
        return -self.crf(self.output(states), tags, mask, reduction="token_mean")


def tagger(treebank: Path, device: torch.device, steps: int) -> None:
    records = TaggingTask.read(treebank)
    task, words = TaggingTask.build(records), TaggingTask.count_words(records)
    size = TrainingSettings.for_corpus(task, records, {}, device).schedule(words, len(records))
    clocks = {"torch LSTM, pytorch-crf": Clock(), "ours": Clock()}

    peer, rows = PlainTagger(task.model.config).to(device), []
    for sentence in random.sample(records, min(len(records), steps * size.batch_size)):
        ids, chars, counts = map(torch.tensor, task.tokenizer.encode_words(sentence["words"]))
        tags = torch.tensor(task.model.tagset.labels(sentence)) % peer.output.out_features
        rows.append((ids, chars.split(counts.tolist()), tags))
    optimizer = torch.optim.AdamW(peer.parameters(), fused=True)
    for _ in range(steps):
        ids, spellings, tags = zip(*random.sample(rows, size.batch_size), strict=True)
        columns: Any = ids, [word for sentence in spellings for word in sentence], tags
        batch = [pad_sequence(column, batch_first=True).to(device) for column in columns]
        peer(*batch, torch.tensor(list(map(len, ids)))).backward()
        optimizer.step()
        optimizer.zero_grad()
        clocks["torch LSTM, pytorch-crf"].advance()

    epochs = steps * size.batch_words / words
    settings = TrainingSettings(epochs, size.batch_words, evaluations=1)
    with tempfile.TemporaryDirectory() as folder:
        options = {"device": device, "seed": 0, "report": clocks["ours"]}
        train(task, records, None, settings, Path(folder), **options)
    for name, clock in clocks.items():
        print(f"{name:<26}{size.batch_words / clock.step_seconds():>8,.0f} words/s")


def vectors(text: Path, device: torch.device) -> None:
    corpus = Word2VecTask.read(text)
    for place in (torch.device("cpu"), device):
        task = Word2VecTask.build(corpus)
        task.model.to(place)
        train_vectors(task, corpus, epochs=1)  # It compiles the kernel.
        time = seconds(lambda: train_vectors(task, corpus, epochs=5))  # noqa: B023
        print(f"{f'skip-gram on the {place.type}':<26}{5 * corpus.words / time:>12,.0f} words/s")


def main(
    treebank: Path, source: Path, target: Path, text: Path, device: str = "cuda", steps: int = 60
) -> None:
    vectors(text, torch.device(device))
    translator_training.main(source, target, device, steps)
    tagger(treebank, torch.device(device), steps)
    for tags in (32, 600):
        crf.main(tags, device=device)


if __name__ == "__main__":
    typer.run(main)
