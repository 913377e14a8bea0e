"""Building, feeding and scoring XLM."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
import torch
from transformers import AutoModelForPreTraining, XLMConfig

from ...corpora.parallel import Pair, holds_pairs, read_parallel
from ...corpora.plain import corpus_files, read_plain
from ...corpora.text import count_words
from ...errors import InputError
from ...settings import check_settings
from ..encoders.guessing import GuessingSettings, GuessingTask
from ..encoders.task import refuse_settings
from ..hub.checkpoints import folder_of, open_config
from ..hub.states import pooled
from ..threads import predicting
from .features import NO_LANGUAGE, XlmRows

_TEXTS_AT_ONCE = 1000
_SHORTEST_WINDOW = 32


@dataclass(frozen=True)
class XlmSettings(GuessingSettings):
    objective: Literal["auto", "clm", "mlm", "tlm"] = "auto"
    languages: Annotated[str, "names between commas"] = ""


class XlmTask(GuessingTask):
    """Its records have a `source`, and may have a `target` and a `*_language` for each."""

    kind = "xlm"
    config_class = XlmSettings
    auto_class = AutoModelForPreTraining

    def __init__(self, model: Any, tokenizer: Any) -> None:
        super().__init__(model, tokenizer)
        model.transformer.lang_embeddings.padding_idx = NO_LANGUAGE

    @staticmethod
    def read(*paths: str | Path, word_spans: Any = None) -> list[Pair]:
        records: list[Pair] = []
        for path in corpus_files(paths):
            if holds_pairs(path):
                records += read_parallel(path)
            else:
                texts = (t if isinstance(t, str) else " ".join(t) for t, _ in read_plain(path))
                records += [Pair(source=text.strip(), target="") for text in texts if text.strip()]
        return records

    @staticmethod
    def count_words(records: Sequence[Any]) -> int:
        return sum(map(count_words, _texts(records)))

    @classmethod
    def build(cls, records: Iterable[Any], splitting_rules: Any = None, **settings: Any) -> Self:
        (given,) = check_settings(settings, XlmSettings)
        chosen, records = XlmSettings(**given), list(records)
        has_pairs = bool(_whole_pairs(records))
        if chosen.objective == "tlm" and not has_pairs:
            raise InputError("objective=tlm needs translations; give them as --target FILE.")
        objective = chosen.objective.replace("auto", "tlm" if has_pairs else "mlm")
        marks = {**cls.marks(chosen), "nnlp_objective": objective, "causal": objective == "clm"}
        if chosen.encoder:
            refuse_settings(given, "tuning", "mask_rate", "objective", "languages")
            config = open_config(folder_of(chosen.encoder))
            if not cls.opens(config):
                raise InputError(f"{chosen.encoder} is not from `nnlp train xlm`; use bert for it.")
            if config.causal and chosen.objective == "auto":
                marks |= {"nnlp_objective": "clm", "causal": True}
            return cls.on_encoder(given, **marks)
        names = ["input_ids", "attention_mask"]  # XLM would read token types as words.
        tokenizer = cls.learn_tokenizer(_texts(records), chosen, model_input_names=names)
        config = _config(chosen, tokenizer, _languages(chosen, records), marks)
        model = AutoModelForPreTraining.from_config(config)
        model.transformer.lang_embeddings.weight.data[NO_LANGUAGE] = 0
        task = cls.from_scratch(model, tokenizer)
        # Later positions are hardly trained, so long texts are read in windows of this size.
        lengths = task.reader.ids(_texts(records)[:100_000]).lengths
        model.config.nnlp_window = max(int(np.quantile(lengths, 0.995)) + 2, _SHORTEST_WINDOW)
        return task

    def room(self, texts: int) -> int:
        return int(self.model.config.max_position_embeddings) - 2

    def training_set(self, records: Sequence[Any]) -> XlmRows:
        return XlmRows(self, records, joins=self.model.config.nnlp_objective == "tlm")

    def evaluate(self, records: Sequence[Any]) -> dict[str, float]:
        """Each side is scored alone. With pairs, `retrieval` is given too."""
        scores = self.score_rows(XlmRows(self, records, joins=False).fixed())
        pairs = _whole_pairs(records)
        return {**scores, "retrieval": self.retrieval(pairs)} if len(pairs) > 1 else scores

    def retrieval(self, pairs: Sequence[Any]) -> float:
        """How often in 100 a source's nearest target, by the cosine of mean vectors, is its own."""
        targets = list(dict.fromkeys(pair["target"] for pair in pairs))
        table = torch.cat(self._unit_vectors(targets))
        sources = self._unit_vectors([pair["source"] for pair in pairs])
        nearest = torch.cat([(some @ table.T).argmax(dim=1) for some in sources]).tolist()
        right = sum(targets[i] == pair["target"] for i, pair in zip(nearest, pairs, strict=True))
        return float(100 * right / len(pairs))

    def _unit_vectors(self, texts: list[str]) -> list[torch.Tensor]:
        blocks = []
        with predicting(self.model):
            for start in range(0, len(texts), _TEXTS_AT_ONCE):
                pieces = self.reader.ids(texts[start : start + _TEXTS_AT_ONCE])
                means = pooled(self.piece_states(pieces), pieces.ranges)
                blocks.append(torch.nn.functional.normalize(means))
        return blocks


def _texts(records: Sequence[Any]) -> list[str]:
    return [text for record in records for text in (record["source"], record.get("target")) if text]


def _whole_pairs(records: Sequence[Any]) -> list[Any]:
    return [r for r in records if r["source"].strip() and (r.get("target") or "").strip()]


def language_names(languages: str) -> list[str]:
    return languages.replace(",", " ").split()


def _languages(chosen: XlmSettings, records: Sequence[Any]) -> list[str]:
    named = [r.get(f"{side}_language") for r in records for side in ("source", "target")]
    names = list(dict.fromkeys([*language_names(chosen.languages), *filter(None, named)]))
    sides = ["source", "target"][: 1 + any(record.get("target") for record in records)]
    return names + sides[len(names) :]


def _config(chosen: XlmSettings, tokenizer: Any, languages: list[str], marks: Any) -> XLMConfig:
    config = XLMConfig(
        vocab_size=len(tokenizer),
        emb_dim=chosen.hidden_size,
        n_layers=chosen.num_layers,
        n_heads=chosen.heads,
        max_position_embeddings=chosen.max_length,
        dropout=chosen.dropout,
        attention_dropout=0.0,
        embed_init_std=0.02,
        n_langs=len(languages) + 1,
        lang_id=NO_LANGUAGE,
        pad_token_id=tokenizer.pad_token_id,
        bos_token_id=tokenizer.cls_token_id,
        eos_token_id=tokenizer.sep_token_id,
        unk_index=tokenizer.unk_token_id,
        mask_index=tokenizer.mask_token_id,
        mask_token_id=tokenizer.mask_token_id,
    )
    config.update({**marks, "lang2id": {name: i for i, name in enumerate(languages, start=1)}})
    return config
