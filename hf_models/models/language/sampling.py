"""Drawing sentences. `generate` would go on with those that have ended, and draws a random number
for every word of the vocabulary at each step."""

import torch
from torch import Tensor

from ...kernels.ngram import END, UNKNOWN
from .modeling import LanguageModel


@torch.inference_mode()
def draw_sentences(
    model: LanguageModel, rows: Tensor, temperature: float, max_words: int
) -> list[list[int]]:
    """The ids that follow each row, up to its end."""
    drawn: list[list[int]] = [[] for _ in rows]
    running = torch.arange(len(rows), device=rows.device)
    for _ in range(max_words):
        words = _draw_words(model(rows, logits_to_keep=1).logits[:, -1].float(), temperature)
        goes_on = words != END
        rows, running = torch.cat([rows, words[:, None]], dim=1)[goes_on], running[goes_on]
        if not len(rows):
            break
        for row, word in zip(running.tolist(), rows[:, -1].tolist(), strict=True):
            drawn[row].append(word)
    return drawn


def _draw_words(logprobs: Tensor, temperature: float) -> Tensor:
    """Never <unk>. Where nothing else may follow, the sentence ends."""
    logprobs[:, UNKNOWN] = -torch.inf
    peaks = logprobs.amax(dim=1, keepdim=True)
    # In float32, the sums would pass over the rarest words.
    sums = logprobs.sub_(peaks).div_(temperature).exp_().cumsum(dim=1, dtype=torch.float64)
    marks = torch.rand_like(sums[:, -1:]) * sums[:, -1:]
    words = torch.searchsorted(sums, marks, right=True)
    return words.masked_fill(peaks.isneginf(), END)[:, 0]
