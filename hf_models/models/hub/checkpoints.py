"""Opening a checkpoint, such that no weight is ever random unless it is about to be trained."""

from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer

from ...errors import InputError
from ...folders import component_folder
from ...remote import AUTO_MAP
from ...versions import check_format_version
from ..base import VersionedConfig
from ..loading import reading

# Longer windows take more time for each piece, and gain little.
_LONGEST_WINDOW = 512


def folder_of(name: str | Path) -> str:
    return component_folder(name, "nnlp_encoder")


def open_config(name: str | Path, **options: Any) -> Any:
    try:
        config = AutoConfig.from_pretrained(name, **options)
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot open {name}: {str(error).splitlines()[0].rstrip('.')}. "
            "Name a Hub repository, or a folder that has a config.json."
        ) from None
    check_format_version(getattr(config, "format_version", 0))
    if getattr(config, "auto_map", None) == AUTO_MAP:  # It is added again if it is needed.
        del config.auto_map
    return config


def open_checkpoint(
    auto_class: Any,
    name: str | Path,
    heads: tuple[str, ...] = (),
    new_head: dict[str, Any] | None = None,
    **options: Any,
) -> tuple[Any, Any]:
    """The model and its tokenizer. The saved class's name must end in one of `heads`, if any.

    With `new_head`, the config fields of a head that is to be trained, any head will do.
    """
    config = open_config(name, **options)
    is_ours = isinstance(config, VersionedConfig)
    if is_ours or config.is_encoder_decoder or type(config) not in auto_class._model_mapping:
        raise InputError(
            f"{name} holds a {config.model_type} model, which cannot do this job; "
            "name a Transformer encoder, such as FacebookAI/roberta-base."
        )
    check_head(config, heads)
    for field, value in (new_head or {}).items():
        setattr(config, field, value)
    with reading(name):
        model, report = auto_class.from_pretrained(
            name,
            config=config,
            output_loading_info=True,
            ignore_mismatched_sizes=True,
            **{"dtype": torch.float32, **options},
        )
    drawn = {*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])}
    is_bare = auto_class is AutoModel
    if is_bare and any("pooler" in key for key in drawn):
        model.pooler = None
    if is_bare or new_head is not None:
        body = "" if is_bare else f"{model.base_model_prefix}."
        drawn = {key for key in drawn if key.startswith(body) and "pooler" not in key}
    if drawn:
        raise InputError(f"{name} lacks the weights {min(drawn)}; name a trained model, whole.")
    return model, _open_tokenizer(name, model, **options)


def check_head(config: Any, heads: tuple[str, ...]) -> None:
    """transformers would give the model a random head, or another task's of the same shape."""
    saved, name = config.architectures or [], config.name_or_path
    if heads and saved and not saved[0].endswith(heads):
        raise InputError(
            f"{name} is a {saved[0]}, and has no trained {heads[0].removeprefix('For')} head; "
            f"train one with --set encoder={name}."
        )


def _open_tokenizer(name: str | Path, model: Any, **options: Any) -> Any:
    try:
        tokenizer = AutoTokenizer.from_pretrained(name, **options)
    except (OSError, ValueError, TypeError, ImportError) as error:
        cause = str(error).strip().splitlines()[0].rstrip(".")
        raise InputError(f"Cannot open the tokenizer of {name}: {cause}.") from None
    # With no files, transformers makes a tokenizer of special tokens alone.
    if not tokenizer.is_fast or len(tokenizer) <= len(tokenizer.all_special_ids):
        raise InputError(f"{name} has no tokenizer.json; save a fast tokenizer beside the model.")
    if len(tokenizer) > (rows := getattr(model.config, "vocab_size", len(tokenizer))):
        raise InputError(
            f"The tokenizer of {name} has {len(tokenizer):,} tokens, and the model {rows:,}; "
            "take all the files from one model."
        )
    if tokenizer.pad_token_id is None:
        raise InputError(
            f"{name} holds a {model.config.model_type} model with no padding token, as decoders "
            "have none; name an encoder such as FacebookAI/roberta-base."
        )
    return tokenizer


def longest_input(model: Any) -> int:
    """In pieces. RoBERTa's positions start after that of its padding."""
    table = getattr(getattr(model.base_model, "embeddings", None), "position_embeddings", None)
    padding = getattr(table, "padding_idx", None)
    positions = getattr(model.config, "max_position_embeddings", 0)
    usable = positions - (0 if padding is None else padding + 1)
    wanted = getattr(model.config, "nnlp_window", _LONGEST_WINDOW)
    return min(usable, wanted) if usable > 0 else wanted
