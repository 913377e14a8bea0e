import copy

import torch
from torch import nn

from hf_models.layers.adapted import Adapter, pack_linear_layers
from hf_models.layers.packed import set_precision


def adapted_copy(plain):
    network = copy.deepcopy(plain).requires_grad_(False)
    pack_linear_layers(network)
    set_precision(network, "auto")
    network[0].adapter = Adapter(network[0].weight)
    return network


def test_outputs_and_gradients_are_those_of_the_plain_layer():
    plain, inputs = nn.Sequential(nn.Linear(70, 45)), torch.randn(3, 9, 70, requires_grad=True)
    results = []
    for network in (plain, adapted_copy(plain)):
        outputs = network(inputs)
        results.append((outputs, *torch.autograd.grad(outputs.square().sum(), inputs)))
    torch.testing.assert_close(*results, atol=3e-3, rtol=0)


def test_what_an_adapter_learnt_is_saved_as_a_plain_weight():
    plain, inputs = nn.Sequential(nn.Linear(70, 45)), torch.randn(9, 70)
    adapted, before = adapted_copy(plain), plain(inputs)
    adapted(inputs).square().sum().backward()
    torch.optim.SGD(adapted[0].adapter.parameters(), lr=0.01).step()
    learnt = adapted(inputs)
    assert (learnt - before).abs().mean() > 0.01
    for network in (plain, adapted):
        network.load_state_dict(adapted.state_dict())
        torch.testing.assert_close(network(inputs), learnt, atol=2e-3, rtol=0)
