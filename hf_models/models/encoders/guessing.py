"""Pretraining a Transformer to guess pieces: what BERT and XLM share."""

import math
import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Annotated, Any, ClassVar, Self

import torch
from annotated_types import Ge, Gt, Le, Lt
from torch import Tensor, nn

from ... import metrics
from ...errors import InputError
from ...labels import IGNORED_LABEL
from ...layers.adapted import pack_linear_layers
from ...settings import Flag, Positive, Rate
from ...tokenization.word_pieces import learn_word_pieces
from ...versions import FORMAT_VERSION
from ..hub.groups import Inputs, in_groups
from ..hub.task import HeadSettings, HubTask
from ..threads import predicting
from .masking import Masker
from .transformer import TransformerTask

_ROWS_SCORED_AT_ONCE = 512
_TARGETS = "labels", "next_sentence_label"


@dataclass(frozen=True)
class GuessingSettings(HeadSettings):
    """The settings are described in docs/pretraining.md."""

    hidden_size: Positive = 192
    num_layers: Positive = 4
    heads: Positive = 3
    max_length: Annotated[int, Ge(16), Le(512)] = 128
    vocab_size: Annotated[int, Ge(100), Le(1_000_000)] = 8000
    lowercase: Flag = False
    dropout: Rate = 0.0
    mask_rate: Annotated[float, Gt(0), Lt(1)] = 0.15


class GuessingTask(TransformerTask):
    kind: ClassVar[str]
    is_new = False
    """Whether its weights were just drawn."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        pack_linear_layers(model)  # Its head is as large as its body.
        super().__init__(model, tokenizer)

    @classmethod
    def opens(cls, config: Any) -> bool:
        return getattr(config, "nnlp_kind", "") == getattr(cls, "kind", None)

    @classmethod
    def learn_tokenizer(cls, texts: Iterable[str], chosen: GuessingSettings, **options: Any) -> Any:
        if chosen.hidden_size % chosen.heads:
            raise InputError(f"hidden_size must be a multiple of heads, which is {chosen.heads}.")
        if chosen.tuning != "auto":
            raise InputError("tuning needs an encoder to tune; set encoder=NAME too.")
        sizes = {"model_max_length": chosen.max_length, **options}
        return learn_word_pieces(texts, chosen.vocab_size, chosen.lowercase, **sizes)

    @classmethod
    def marks(cls, chosen: GuessingSettings) -> dict[str, Any]:
        """What the model's config remembers of its pretraining."""
        own = {"nnlp_kind": cls.kind, "nnlp_mask_rate": chosen.mask_rate}
        return {**own, "format_version": FORMAT_VERSION}

    @classmethod
    def from_scratch(cls, model: Any, tokenizer: Any) -> Self:
        task = cls(model, tokenizer)
        task.is_new = True
        return task

    @property
    def masker(self) -> Masker:
        return Masker(self.tokenizer, self.model.config.nnlp_mask_rate)

    def suited_settings(self, words: int, records: int) -> Mapping[str, Any]:
        if not self.is_new:
            return HubTask.suited_settings(self, words, words)
        return {
            **super().suited_settings(words, records),
            "optimizer": "muon",
            "learning_rate": 0.003,
        }

    def summed_loss(self, batch: Any) -> Tensor:
        """The next-sentence loss weighs as much as all the guesses in its row."""
        losses, _, sentence_losses, _ = self._judged(batch).unbind(dim=1)
        guesses = (batch["labels"] != IGNORED_LABEL).sum(dim=1).to(losses.device)
        return (losses + guesses * sentence_losses).sum()

    def _judged(self, batch: Inputs) -> Tensor:
        """[rows, 4]: the summed loss and the right guesses, for pieces and the next sentence."""
        group = threading.local()

        def judge(inputs: Inputs) -> Tensor:
            group.is_guessed = inputs["labels"] != IGNORED_LABEL
            outputs = self.model(**{n: t for n, t in inputs.items() if n not in _TARGETS})
            pieces = _losses_and_hits(outputs[0], inputs["labels"][group.is_guessed])
            rows = pieces.new_zeros(len(group.is_guessed), 2)
            summed = rows.index_add(0, group.is_guessed.nonzero()[:, 0], pieces)
            if (follows := inputs.get("next_sentence_label")) is not None:
                rows = _losses_and_hits(outputs.seq_relationship_logits, follows)
            return torch.cat([summed, rows], dim=1)

        # The output layer is large, and only the guessed places need it.
        layer = self.model.get_output_embeddings()
        with layer.register_forward_pre_hook(lambda _, given: given[0][group.is_guessed]):
            return torch.stack(in_groups(judge, batch, self.model))

    def evaluate(self, records: Any) -> dict[str, float]:
        """The perplexity of the guessed pieces, and how often the best guess is right."""
        return self.score_rows(self.training_set(records).fixed())

    def score_rows(self, rows: Iterable[Any]) -> dict[str, float]:
        totals, guesses, pairs, rows = torch.zeros(4), 0, 0, iter(rows)
        with predicting(self.model):
            while some := list(islice(rows, _ROWS_SCORED_AT_ONCE)):
                batch = self.collator(some)
                totals += self._judged(batch).sum(dim=0).cpu()
                guesses += self.count_items(batch)
                pairs += len(batch.get("next_sentence_label", ()))
        if not guesses:
            raise InputError("The model knows none of this text's characters; give other text.")
        loss, right, _, sentences_right = totals.tolist()
        perplexity = metrics.load("perplexity").compute(predictions=[[-loss / guesses]])["score"]
        scores = {"score": perplexity if math.isfinite(loss) else math.inf}
        scores["guessed"] = 100 * right / guesses
        return {**scores, "next_sentence": 100 * sentences_right / pairs} if pairs else scores


def _losses_and_hits(logits: Tensor, labels: Tensor) -> Tensor:
    losses = nn.functional.cross_entropy(logits.float(), labels, reduction="none")
    return torch.stack([losses, logits.max(dim=1).indices == labels], dim=1)
