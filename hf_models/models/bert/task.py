"""Building and feeding BERT, or going on with any masked language model."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

import torch
from transformers import AutoModelForMaskedLM, AutoModelForPreTraining, BertConfig

from ...corpora.documents import read_documents
from ...corpora.plain import corpus_files
from ...corpora.text import count_words
from ...errors import InputError
from ...settings import check_settings
from ..encoders.guessing import GuessingSettings, GuessingTask
from ..encoders.task import refuse_settings
from ..hub.checkpoints import folder_of, open_config
from ..spool import text_of
from .features import SentenceRuns


class BertTask(GuessingTask):
    """Its records are documents, each a string."""

    kind = "bert"
    config_class = GuessingSettings

    @classmethod
    def class_for(cls, config: Any) -> Any:
        """Only BERT itself has a head for the next sentence."""
        return AutoModelForPreTraining if config.model_type == "bert" else AutoModelForMaskedLM

    @staticmethod
    def read(*paths: str | Path, word_spans: Any = None) -> list[str]:
        return list(read_documents(corpus_files(paths)))

    @staticmethod
    def count_words(records: Sequence[str]) -> int:
        return sum(count_words(_document(record)) for record in records)

    @classmethod
    def build(cls, records: Iterable[str], splitting_rules: Any = None, **settings: Any) -> Self:
        (given,) = check_settings(settings, GuessingSettings)
        chosen = GuessingSettings(**given)
        if chosen.encoder:
            refuse_settings(given, "tuning", "mask_rate")
            if open_config(folder_of(chosen.encoder)).model_type == "xlm":
                raise InputError(f"{chosen.encoder} is an XLM model; use `nnlp train xlm`.")
            return cls.on_encoder(given, **cls.marks(chosen))
        tokenizer = cls.learn_tokenizer(map(_document, records), chosen)
        config: Any = BertConfig(
            vocab_size=len(tokenizer),
            hidden_size=chosen.hidden_size,
            num_hidden_layers=chosen.num_layers,
            num_attention_heads=chosen.heads,
            intermediate_size=4 * chosen.hidden_size,
            max_position_embeddings=chosen.max_length,
            hidden_dropout_prob=chosen.dropout,
            attention_probs_dropout_prob=0.0,
            pad_token_id=tokenizer.pad_token_id,
        )
        config.update(cls.marks(chosen))
        model = AutoModelForPreTraining.from_config(config)
        _start_near(model.bert, chosen.max_length)
        return cls.from_scratch(model, tokenizer)

    def training_set(self, records: Sequence[str]) -> SentenceRuns:
        return SentenceRuns(
            self, list(map(_document, records)), self.model.config.model_type == "bert"
        )


def _document(record: Any) -> str:
    return text if isinstance(text := text_of(record), str) else " ".join(text)


@torch.no_grad()
def _start_near(body: Any, length: int) -> None:
    """Have attention start out on each piece's neighbours.

    From random positions, half of a short run goes by before it finds them. Positions start as
    waves, and each layer's keys as its queries, so that like positions score high.
    """
    table = body.embeddings.position_embeddings.weight
    columns = torch.arange(table.shape[1])
    rates = (2 / length) ** (columns // 2 * 2 / len(columns))  # None is too slow to tell apart.
    angles = torch.arange(length)[:, None] * rates + columns % 2 * torch.pi / 2
    table.copy_(2 * body.config.initializer_range * angles.sin())
    for layer in body.encoder.layer:
        attention = layer.attention.self
        attention.key.weight.copy_(attention.query.weight.normal_(std=0.7 / len(columns) ** 0.5))
