import torch

from hf_models.layers.weighted_rows import weighted_rows


def test_it_equals_indexing():
    table, rows = torch.randn(7, 5, requires_grad=True), torch.randint(7, (4, 9))
    weights, scales = torch.rand(9), torch.randn(4, 5)
    found, wanted = weighted_rows(table, rows, weights), weights @ table[rows]
    torch.testing.assert_close(found, wanted)
    torch.testing.assert_close(
        *(torch.autograd.grad(one, table, scales) for one in (found, wanted))
    )
