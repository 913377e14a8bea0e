"""A `save_pretrained` folder as a pipeline of one component."""

from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from hf_models import ChoiceTask, QaTask
from hf_models.errors import InputError
from hf_models.models.hub.checkpoints import open_config
from hf_models.models.kinds import KINDS
from hf_models.models.textcat.task import TransformerTextcatTask

from ..components.choice import ChoicePipe
from ..factories import given_settings
from ..splitting import tokenizer_of

_BY_HEAD = {
    ChoiceTask.heads: "choice",
    QaTask.heads: "nnlp_qa",
    TransformerTextcatTask.heads: "nnlp_textcat",
    ("ForTokenClassification",): "nnlp_ner",
}


def open_bare_model(
    folder: Path, only: str | None, settings: dict[str, Any]
) -> tuple[Language, list[Any]]:
    """Text is split by the rules that the model saved."""
    nlp, factory = spacy.blank("xx"), _factory_for(folder)
    if only not in (None, factory):
        raise InputError(f"{folder} holds only {factory}; leave out --component.")
    if factory == "choice":
        pipe: Any = ChoicePipe(nlp, {}, settings.get("device") or "auto")
    else:
        pipe = nlp.add_pipe(factory, config=given_settings(factory, settings))
    pipe.from_pretrained(folder)
    tokenizer = pipe.task.tokenizer if factory != "nnlp_pieces" else None
    if (rules := getattr(tokenizer, "splitting_rules", False)) is None:
        raise InputError(
            f"Only spaCy's own code can split text for {folder}; "
            "add it to a pipeline of its language with from_pretrained, and name that."
        )
    if rules is not False:
        nlp.tokenizer = tokenizer_of(nlp.vocab, rules)
    return nlp, [pipe]


def _factory_for(folder: Path) -> str:
    if not (folder / "config.json").is_file():
        if (folder / "tokenizer.json").is_file():
            return "nnlp_pieces"
        raise InputError(
            f"{folder} is not a spaCy pipeline or a model, since it has no config.cfg or "
            "config.json; name the folder that `nnlp train --output` or save_pretrained made."
        )
    config = open_config(folder)
    for kind in KINDS.values():
        if type(config) is kind.task.config_class:
            return kind.factory
    saved = (config.architectures or [""])[0]
    other = "nnlp_translator" if config.is_encoder_decoder else "nnlp_encoder"
    return next((_BY_HEAD[heads] for heads in _BY_HEAD if saved.endswith(heads)), other)
