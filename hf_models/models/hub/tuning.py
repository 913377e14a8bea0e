"""Which of a pretrained encoder's weights learn, and the schedule that suits them."""

from typing import Any, Literal

from torch import nn

from ...layers.adapted import Adapter, PackedLinear, pack_linear_layers

Tuning = Literal["auto", "adapters", "full", "frozen"]

# Outside the embeddings. MiniLM has a few more, and what `nnlp train bert` makes has far fewer.
_LARGE = 10_000_000
# Of the learning rate, which suits new layers.
_ADAPTER_SHARE, _LARGE_SHARE, _SMALL_SHARE = 0.5, 0.03, 0.1
_USUAL_WORDS, _USUAL_EPOCHS, _STEPS, _FEWEST_STEPS = 200_000, 2.5, 1500, 150
_MOST_WORDS, _FEWEST_RECORDS = 4000, 8


def is_large(body: Any) -> bool:
    weights = (m.weight.numel() for m in body.modules() if isinstance(m, nn.Linear))
    return sum(weights) >= _LARGE


def tune(body: Any, tuning: str) -> None:
    """Set a Transformer up for training. A pooler counts as part of the head."""
    pack_linear_layers(body)
    large = is_large(body)
    if tuning == "auto":
        tuning = "adapters" if large else "full"
    for name, parameter in body.named_parameters():
        if "pooler" not in name:
            parameter.requires_grad_(tuning == "full")
            parameter.rate_share = _LARGE_SHARE if large else _SMALL_SHARE
    if tuning == "full":
        return
    for module in list(body.modules()):
        if isinstance(module, nn.Dropout):
            module.p = 0  # So few weights hardly overfit, and cores can then share a batch.
        is_fixed = isinstance(module, PackedLinear) and not module.weight.requires_grad
        if is_fixed and tuning == "adapters":
            module.adapter = Adapter(module.weight)
            for parameter in module.adapter.parameters():
                parameter.rate_share = _ADAPTER_SHARE


def fine_tuning_settings(
    words: int, records: int, learning_rate: float, batch_words: int = 250
) -> dict[str, Any]:
    """An encoder needs few passes, and each is slow. `batch_words` suits a usual corpus."""
    epochs = min(max(_USUAL_EPOCHS * (_USUAL_WORDS / words) ** 0.25, 1), 10)
    fewest = min(batch_words, epochs * words / _FEWEST_STEPS)
    suited = min(max(epochs * words / _STEPS, fewest), _MOST_WORDS)
    return {
        "epochs": epochs,
        "batch_words": round(max(suited, _FEWEST_RECORDS * words / records)),
        "learning_rate": learning_rate,
        "warmup": 0.06,
        "weight_decay": 0.01,
        "evaluations": 4,
    }
