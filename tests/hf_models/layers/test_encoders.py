"""Each layer's kernels against plain torch, one sequence at a time."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from hf_models.layers.char_cnn import CharCNN
from hf_models.layers.char_rnn import CharRNN
from hf_models.layers.dropout import dropout
from hf_models.layers.packed import Projection
from hf_models.layers.recurrent import Recurrent
from hf_models.layers.window import Window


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


@given(
    st.lists(st.integers(0, 7), min_size=1, max_size=40).filter(any),
    st.sampled_from([5, 32]),
    st.sampled_from(["lstm", "tanh"]),
    st.sampled_from([1, 2]),
)
def test_recurrence_equals_torch(lengths, size, cell, directions):
    torch.manual_seed(size)
    layer = Recurrent(7, size, cell=cell, directions=directions)
    inputs = torch.randn(sum(lengths), 7, requires_grad=True)
    layer.input.bias.data.normal_()
    network = torch.nn.LSTM if cell == "lstm" else torch.nn.RNN
    reference, weights = network(7, size, bidirectional=directions == 2), {}
    for direction, name in enumerate(["l0", "l0_reverse"][:directions]):
        weights[f"weight_ih_{name}"] = layer.input.weight.chunk(directions)[direction]
        weights[f"weight_hh_{name}"] = layer.recurrent[direction]
        weights[f"bias_ih_{name}"] = layer.input.bias.chunk(directions)[direction]
        weights[f"bias_hh_{name}"] = torch.zeros(layer.recurrent.shape[1])
    parts = [part for part in inputs.split(lengths) if len(part)]
    expected = torch.cat([torch.func.functional_call(reference, weights, p)[0] for p in parts])
    check_paths_agree(layer, (inputs, np.array(lengths)), expected, [inputs, *layer.parameters()])


def test_recurrence_reads_repeated_rows():
    layer, inputs, rows = Recurrent(4, 6).eval(), torch.randn(3, 4), torch.tensor([2, 0, 2, 1, 0])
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


def test_char_rnn_gives_the_final_states():
    layer, chars, counts = CharRNN(30, 4, 5), torch.randint(30, (9,)), [3, 1, 5]
    states = [layer.lstm(layer.embedding(w), np.array([len(w)])) for w in chars.split(counts)]
    expected = torch.stack([torch.cat([word[-1, :5], word[0, 5:]]) for word in states])
    torch.testing.assert_close(layer(chars, torch.tensor(counts)), expected)


@given(st.lists(st.integers(0, 5), min_size=1, max_size=5).filter(any), st.integers(0, 3))
def test_a_window_equals_a_convolution_over_each_sequence(lengths, reach):
    layer, inputs = Window(3, 4, reach), torch.randn(sum(lengths), 3)
    kernel = layer.projection.weight.view(4, -1, 3).transpose(1, 2)
    parts = [torch.conv1d(p.T, kernel, padding=reach).T for p in inputs.split(lengths) if len(p)]
    torch.testing.assert_close(layer(inputs, np.array(lengths)), torch.cat(parts).relu())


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
