"""Time our CRF beside pytorch-crf, with a score for every pair of tags.

python benchmarks/crf.py
"""

import timeit
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
import torchcrf
import typer

from hf_models.layers.crf import CRF


def main(
    tags: int = 600, sentences: int = 32, length: int = 20, threads: int = 1, device: str = "cpu"
) -> None:
    torch.set_num_threads(threads)
    torch.manual_seed(0)
    print(f"{tags} tags, {sentences} x {length} tokens, {threads} thread(s); tokens/s")
    print(f"{'':<44}{'ours':>10}{'pytorch-crf':>13}{'ratio':>8}")
    # Viterbi skips states that cannot win. It can skip none when transitions drown emissions.
    for name, emission_spread in (("peaked emissions", 4.0), ("flat emissions", 0.1)):
        emissions = emission_spread * torch.randn(sentences, length, tags, device=device)
        compare(name, emissions.requires_grad_())


def compare(case: str, emissions: torch.Tensor) -> None:
    sentences, length, tags = emissions.shape
    device = emissions.device
    ours, peer = CRF([1] * tags).to(device), torchcrf.CRF(tags, batch_first=True).to(device)
    with torch.no_grad():
        ours.transitions[:-1, :-1] = peer.transitions.normal_()
        ours.transitions[-1, :-1] = peer.start_transitions
        ours.transitions[:-1, -1] = peer.end_transitions
    labels = torch.randint(tags, (sentences, length), device=device)
    lengths = np.full(sentences, length)

    def our_gradient() -> Any:
        loss = ours.loss(emissions.flatten(0, 1), lengths, labels.flatten())
        return torch.autograd.grad(loss, [emissions, ours.transitions])[0]

    def peer_gradient() -> Any:
        return torch.autograd.grad(-peer(emissions, labels), [emissions, peer.transitions])[0]

    @torch.no_grad()
    def our_paths() -> Any:
        return torch.tensor(ours.decode(emissions.flatten(0, 1), lengths).tags)

    @torch.no_grad()
    def peer_paths() -> Any:
        return torch.tensor(peer.decode(emissions)).flatten()

    for name, pair in (
        ("loss and gradient", (our_gradient, peer_gradient)),
        ("Viterbi", (our_paths, peer_paths)),
    ):
        torch.testing.assert_close(pair[0](), pair[1](), atol=1e-4, rtol=0)
        fast, slow = (sentences * length / fastest(function) for function in pair)
        print(f"{f'{name}, {case}':<44}{fast:>10,.0f}{slow:>13,.0f}{fast / slow:>7.0f}x")


def fastest(function: Callable[[], Any]) -> float:
    """Reading a value waits for a GPU."""
    return min(timeit.repeat(lambda: function().flatten()[0].item(), number=1, repeat=3))


if __name__ == "__main__":
    typer.run(main)
