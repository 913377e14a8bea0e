"""Each layer's kernels against plain torch, one sequence at a time."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from hf_models.layers.bilstm import BiLSTM
from hf_models.layers.char_cnn import CharCNN
from hf_models.layers.dropout import dropout
from hf_models.layers.packed import Projection


def check_paths_agree(layer, arguments, expected, leaves):
    direction = torch.randn_like(expected)
    gradients = torch.autograd.grad(expected, leaves, direction)
    for path in (layer, layer.forward_in_torch):
        output = path(*arguments)
        torch.testing.assert_close(output, expected, atol=1e-5, rtol=1e-4)
        found = torch.autograd.grad(output, leaves, direction)
        torch.testing.assert_close(found, gradients, atol=1e-4, rtol=1e-3)
    for int16 in (False, True):
        for module in layer.modules():
            module.allow_int16 = int16
        with torch.no_grad():
            predicted = layer.eval()(*arguments)
        tolerance = 1e-3 if int16 else 1e-5
        torch.testing.assert_close(predicted, expected, atol=tolerance, rtol=1e-4)


@given(st.lists(st.integers(0, 7), min_size=1, max_size=40).filter(any), st.sampled_from([5, 32]))
def test_bilstm_equals_torch(lengths, size):
    torch.manual_seed(size)
    layer, inputs = BiLSTM(7, size), torch.randn(sum(lengths), 7, requires_grad=True)
    layer.input.bias.data.normal_()
    reference, weights = torch.nn.LSTM(7, size, bidirectional=True), {}
    for direction, name in enumerate(["l0", "l0_reverse"]):
        weights[f"weight_ih_{name}"] = layer.input.weight.chunk(2)[direction]
        weights[f"weight_hh_{name}"] = layer.recurrent[direction]
        weights[f"bias_ih_{name}"] = layer.input.bias.chunk(2)[direction]
        weights[f"bias_hh_{name}"] = torch.zeros(4 * size)
    parts = [part for part in inputs.split(lengths) if len(part)]
    expected = torch.cat([torch.func.functional_call(reference, weights, p)[0] for p in parts])
    check_paths_agree(layer, (inputs, np.array(lengths)), expected, [inputs, *layer.parameters()])


def test_bilstm_reads_repeated_rows():
    layer, inputs, rows = BiLSTM(4, 6).eval(), torch.randn(3, 4), torch.tensor([2, 0, 2, 1, 0])
    with torch.no_grad():
        lengths = np.array([3, 2])
        assert torch.equal(layer(inputs, lengths, rows), layer(inputs[rows], lengths))


@given(st.lists(st.integers(1, 9), min_size=1, max_size=8), st.sampled_from([1, 3, 5]))
def test_char_cnn_equals_torch(counts, width):
    torch.manual_seed(width)
    layer, chars = CharCNN(30, 4, width, 11), torch.randint(30, (sum(counts),))
    expected = torch.stack(
        [layer.convolution(layer.embedding(word).T).amax(1) for word in chars.split(counts)]
    )
    check_paths_agree(layer, (chars, torch.tensor(counts)), expected, list(layer.parameters()))


def test_packed_weights_follow_the_parameters():
    layer, inputs = Projection(4, 3), torch.randn(2, 4)
    optimizer = torch.optim.AdamW(layer.parameters(), lr=0.1, fused=True)

    def step():
        layer.train()(inputs).sum().backward()
        optimizer.step()

    for change in (step, lambda: layer.load_state_dict(Projection(4, 3).state_dict()), step):
        change()
        with torch.no_grad():
            torch.testing.assert_close(layer.eval()(inputs), inputs @ layer.weight.T + layer.bias)


def test_dropout_keeps_the_mean():
    dropped = dropout(torch.ones(100_003), 0.3, training=True)
    assert (dropped == 0).float().mean() == pytest.approx(0.3, abs=0.01)
    assert dropped.mean() == pytest.approx(1, abs=0.01)
