"""A saved model's card: how to use it, what it learnt from, its settings and its scores."""

import json
import re
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..settings import settings_of

CARD_FILE = "README.md"
_MARK = "<!-- Written by spacy-nnlp at each save. To keep your edits, delete this line. -->"
_VALUES_IN_CHECKSUM = 256


def record_training(model: Any, **facts: Any) -> None:
    """Keep `data`, `settings`, `scores` and `language` in the config, for the card."""
    model.config.nnlp_training = {**facts, "weights": _checksum(model)}


def forget_outdated_training(model: Any) -> None:
    """Scores are not those of a model that has been trained further."""
    facts = getattr(model.config, "nnlp_training", None)
    if facts is not None and facts["weights"] != _checksum(model):
        del model.config.nnlp_training


def write_card(task: Any, folder: str | Path, name: str) -> None:
    """Unless someone has written one of their own there."""
    import jinja2  # Loading a model does not need it.

    from .kinds import KINDS  # The table imports every task.

    card, config = Path(folder, CARD_FILE), task.model.config
    kinds = [kind for kind in KINDS if isinstance(task, KINDS[kind].task)]
    if not kinds or (card.exists() and _MARK.encode() not in card.read_bytes()):
        return
    facts, declared = getattr(config, "nnlp_training", {}), settings_of(type(config))
    scores = {task.score_name if n == "score" else n: v for n, v in facts.get("scores", {}).items()}
    settings = {**facts.get("settings", {}), **{n: getattr(config, n) for n in declared}}
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(text=_as_text, quoted=json.dumps)
    page = environment.get_template("card.md").render(
        mark=_MARK,
        name=name,
        kind=kinds[-1],
        row=KINDS[kinds[-1]],
        reads_pairs=getattr(config, "reads_pairs", False),
        weights=sum(p.numel() for n, p in task.model.named_parameters() if ".adapter." not in n),
        language=facts.get("language", "xx"),
        data=facts.get("data", {}),
        settings={setting: value for setting, value in settings.items() if value != ""},
        scores=dict(_flattened(scores)),
    )
    card.write_text(page, encoding="utf-8")


def public_name(location: str) -> str:
    """A Hub name as it is, and a path without the folders above it, which are private."""
    path = Path(location).expanduser()
    return path.resolve().name if location and path.exists() else location


def _flattened(scores: Mapping[str, Any], prefix: str = "") -> Any:
    for name, value in scores.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{name} ")
        elif value is not None:
            yield f"{prefix}{name}", round(value, 2) if isinstance(value, float) else value


def _as_text(value: Any) -> str:
    """As a code span in a table, in which Markdown finds no markup and no links."""
    text = " ".join(str(value).split()).replace("|", "\\|")
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _checksum(model: Any) -> int:
    total = 0
    for _, tensor in sorted(model.state_dict().items()):
        sample = tensor.flatten()[:: tensor.numel() // _VALUES_IN_CHECKSUM + 1]
        total = zlib.crc32(sample.float().numpy(force=True).tobytes(), total)
    return total
