import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional

from hf_models.kernels.attention import Layout, attend, attention_gradients
from hf_models.kernels.dropout import drop
from hf_models.layers.kernel_operations import output_loss
from hf_models.training.muon import Muon, _orthogonalised

lengths = st.lists(st.tuples(st.integers(1, 20), st.integers(1, 20)), min_size=1, max_size=4)


@given(lengths, st.sampled_from([(1, 64), (3, 32)]), st.booleans())
def test_attention_equals_torchs(sizes, shape, is_causal):
    heads, width = shape
    rows, columns = ([size[0 if is_causal else side] for size in sizes] for side in (0, 1))
    inputs = [
        torch.randn(sum(n), heads * width, requires_grad=True) for n in (rows, columns, columns)
    ]
    expected = []
    for parts in zip(*map(torch.split, inputs, (rows, columns, columns)), strict=True):
        in_heads = (part.unflatten(1, (heads, width)).transpose(0, 1) for part in parts)
        mixed = functional.scaled_dot_product_attention(*in_heads, is_causal=is_causal)
        expected.append(mixed.transpose(0, 1).flatten(1))
    expected, d_out = torch.cat(expected), torch.randn_like(inputs[0])

    arrays = tuple(tensor.detach().numpy() for tensor in inputs)
    layout = Layout(np.cumsum([0, *rows]), np.cumsum([0, *columns]), heads, is_causal)
    out, weights = attend(*arrays, layout)
    found = out, *attention_gradients(arrays, layout, weights, d_out.numpy())
    wanted = expected.detach(), *torch.autograd.grad(expected, inputs, d_out)
    for ours, theirs in zip(found, wanted, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=2e-5)


@pytest.mark.parametrize(("smoothing", "shift"), [(0, 0), (0.1, 0), (0.1, -50)])
def test_the_output_loss_equals_torchs(smoothing, shift):
    states, table = torch.randn(300, 8), torch.randn(9000, 8)
    states[:, 0], table[:, 0] = 1, shift
    inputs, labels = (states.requires_grad_(), table.requires_grad_()), torch.randint(9000, (300,))
    ours = output_loss(states, table, labels, smoothing) / 300
    theirs = functional.cross_entropy(states @ table.T, labels, label_smoothing=smoothing)
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(
        *(torch.autograd.grad(loss, inputs) for loss in (ours, theirs)), atol=1e-4, rtol=0
    )


def test_dropout_is_unbiased_and_independent_between_seeds():
    first, second = (drop(np.ones(100_000, np.float32), 0.3, seed, None) for seed in (1, 2))
    assert first.mean() == pytest.approx(1, abs=0.01)
    for other in (second, np.roll(first, 1), np.roll(first, 128)):
        assert ((first == 0) & (other == 0)).mean() == pytest.approx(0.09, abs=0.005)


@pytest.mark.parametrize("shape", [(8, 20), (20, 8)])
def test_muon_steps_as_torchs_does(shape):
    assert torch.linalg.svdvals(_orthogonalised(torch.randn(3, *shape))).sub(1).abs().max() < 0.35
    ours, theirs = (torch.nn.Linear(*shape, bias=False) for _ in range(2))
    theirs.load_state_dict(ours.state_dict())
    rates = {"lr": 0.1, "weight_decay": 0.1}
    optimizers = (
        Muon(ours, **rates),
        torch.optim.Muon([theirs.weight], adjust_lr_fn="match_rms_adamw", **rates),
    )
    for gradient in torch.randn(3, *ours.weight.shape):
        for layer, optimizer in zip((ours, theirs), optimizers, strict=True):
            layer.weight.grad = gradient.clone()
            optimizer.step()
    torch.testing.assert_close(ours.weight, theirs.weight, atol=5e-3, rtol=0)
