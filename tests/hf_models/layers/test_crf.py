import itertools

import numpy as np
import pytest
import torch
import torchcrf
from hypothesis import given
from hypothesis import strategies as st

from hf_models.layers.crf import CRF, MAX_TRANSITION


@st.composite
def problems(draw):
    crf = CRF(draw(st.lists(st.integers(1, 2), min_size=1, max_size=3)))
    lengths = np.array(draw(st.lists(st.integers(0, 4), min_size=1, max_size=3).filter(any)))
    torch.manual_seed(draw(st.integers(0, 1000)))
    crf.transitions.data.normal_(std=draw(st.sampled_from([0.1, 2, 30])))
    emissions = torch.randn(lengths.sum(), len(crf.states)) * draw(st.sampled_from([0.1, 2, 50]))
    return crf, emissions.requires_grad_(), lengths


def enumerate_paths(crf, emissions, lengths):
    """For each sequence: its rows, every path, and the log-probability of each."""
    moves = crf.transitions.double().clamp(-MAX_TRANSITION, MAX_TRANSITION)
    for rows in torch.arange(len(emissions)).split(lengths[lengths > 0].tolist()):
        paths = torch.tensor(list(itertools.product(range(len(crf.states)), repeat=len(rows))))
        states = torch.nn.functional.pad(torch.tensor(crf.states)[paths], (1, 1), value=-1)
        scores = emissions.double()[rows, paths].sum(1) + moves[states[:, :-1], states[:, 1:]].sum(
            1
        )
        yield rows, paths, scores.log_softmax(0)


@given(problems(), st.booleans())
def test_loss_and_gradient_equal_enumeration(problem, partly_labelled):
    crf, emissions, lengths = problem
    tags = len(crf.states)
    tag_sets = np.array([[True] * tags, [tag % 2 == 0 for tag in range(tags)]])
    labels = torch.randint(tags + 2 * partly_labelled, (len(emissions),))
    allowed = torch.cat([torch.eye(tags, dtype=bool), torch.tensor(tag_sets)])[labels]
    expected = -sum(
        log_p[allowed[rows, paths].all(1)].logsumexp(0)
        for rows, paths, log_p in enumerate_paths(*problem)
    )
    loss = crf.loss(emissions, lengths, labels, tag_sets)
    assert loss.item() == pytest.approx(expected.item(), abs=2e-4)
    ours, theirs = (torch.autograd.grad(x, [emissions, crf.transitions]) for x in (loss, expected))
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=0)


@given(problems())
def test_best_path_and_marginals_equal_enumeration(problem):
    crf, emissions, lengths = problem
    tags, probabilities = map(torch.tensor, crf.decode(emissions, lengths))
    for rows, paths, log_p in enumerate_paths(*problem):
        agrees = paths == tags[rows]
        assert log_p[agrees.all(1)].item() == pytest.approx(log_p.max().item(), abs=1e-4)
        marginals = log_p.exp() @ agrees.double()
        torch.testing.assert_close(probabilities[rows].double(), marginals, atol=1e-4, rtol=0)


def test_large_tagset_and_many_sequences_equal_pytorch_crf():
    peer, crf = torchcrf.CRF(70, batch_first=True), CRF([1] * 70)
    with torch.no_grad():
        crf.transitions[:-1, :-1] = peer.transitions.normal_()
        crf.transitions[-1, :-1] = peer.start_transitions
        crf.transitions[:-1, -1] = peer.end_transitions
    lengths = torch.randint(1, 12, (45,))
    mask = torch.arange(11) < lengths[:, None]
    emissions, labels = 3 * torch.randn(45, 11, 70), torch.randint(70, (45, 11))
    loss = crf.loss(emissions[mask], lengths.numpy(), labels[mask])
    torch.testing.assert_close(loss, -peer(emissions, labels, mask))
    best = crf.decode(emissions[mask], lengths.numpy())[0]
    assert best.tolist() == list(itertools.chain(*peer.decode(emissions, mask)))


def test_a_skipped_position_leaves_the_chain_and_an_unknown_one_stays():
    crf, emissions = CRF([1, 1, 1]), torch.randn(5, 3)
    crf.transitions.data.normal_()
    skipped = crf.loss(emissions, np.array([5]), torch.tensor([-100, 2, -100, 0, -100]))
    unknown = crf.loss(
        emissions, np.array([5]), torch.tensor([3, 2, 3, 0, 3]), np.ones((1, 3), bool)
    )
    assert skipped == crf.loss(emissions[[1, 3]], np.array([2]), torch.tensor([2, 0]))
    assert abs(skipped - unknown) > 0.01
    assert crf.loss(emissions, np.array([5]), torch.full((5,), -100)) == 0


def test_confidence_is_that_of_the_tag_returned():
    crf = CRF([1, 1])
    crf.transitions.data[0, 1] = -4
    tags, confidence = crf.decode(torch.tensor([[1.0, 0], [0, 9]]), np.array([2]))
    assert tags.tolist() == [1, 1]
    assert confidence[0] == pytest.approx(1 / (1 + np.exp(-3)), abs=1e-3)


def test_a_long_sequence_does_not_underflow():
    emissions = 20 * torch.randn(20_000, 5)
    total = CRF([2, 3]).log_partition(emissions, np.array([20_000]))
    torch.testing.assert_close(total, emissions.logsumexp(1).sum())


def test_labels_out_of_range_are_refused():
    with pytest.raises(ValueError, match="from 0 to 1"):
        CRF([1, 1]).loss(torch.zeros(1, 2), np.array([1]), torch.tensor([-1]))
