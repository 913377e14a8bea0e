"""What lets `trust_remote_code=True` open a model in a program that has not imported us.

transformers reads the config first. The folder's own code imports this package at that point,
which registers everything else, so no copy of our source has to travel with a model.
"""

import json
from pathlib import Path
from typing import Any

from transformers import AutoConfig

_MODULE = "nnlp_remote"
AUTO_MAP = {"AutoConfig": f"{_MODULE}.Config"}
_CODE = """try:
    from hf_models.remote import Config
except ImportError as error:
    raise ImportError("This model needs the package spacy-nnlp; install it.") from error
"""


class Config:
    @staticmethod
    def register_for_auto_class() -> None:
        """transformers would then try to copy our source into each folder that it saves."""

    @staticmethod
    def from_pretrained(name_or_path: str | Path, /, **options: Any) -> Any:
        return AutoConfig.from_pretrained(name_or_path, **{**options, "trust_remote_code": False})


def add_remote_code(folder: str | Path) -> None:
    """To a folder that has a config.json."""
    Path(folder, f"{_MODULE}.py").write_text(_CODE, encoding="utf-8")
    config = Path(folder, "config.json")
    fields = {**json.loads(config.read_bytes()), "auto_map": AUTO_MAP}
    config.write_text(json.dumps(fields, indent=2, sort_keys=True) + "\n", encoding="utf-8")
