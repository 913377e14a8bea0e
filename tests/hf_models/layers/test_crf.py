import itertools

import numpy as np
import pytest
import torch
import torchcrf
from hypothesis import given
from hypothesis import strategies as st

from hf_models.layers.crf import CRF, MAX_TRANSITION
from hf_models.models.ner.tagset import EntityTagset


@st.composite
def problems(draw):
    constrained = draw(st.booleans())
    crf = CRF(draw(st.lists(st.integers(1, 2), min_size=1, max_size=3)))
    if constrained:
        tagset = EntityTagset(["A", "B"][: draw(st.integers(1, 2))])
        crf = CRF(tagset.state_sizes, tagset.allowed)
    lengths = np.array(draw(st.lists(st.integers(0, 4), min_size=1, max_size=3).filter(any)))
    torch.manual_seed(draw(st.integers(0, 1000)))
    crf.transitions.data.normal_(std=draw(st.sampled_from([0.1, 2, 4 if constrained else 30])))
    spread = draw(st.sampled_from([0.1, 2, 6 if constrained else 50]))
    emissions = spread * torch.randn(lengths.sum(), len(crf.states))
    return crf, emissions.requires_grad_(), lengths


def enumerate_paths(crf, emissions, lengths, temperature=1):
    """For each sequence: its rows, every path, and the log-probability of each."""
    moves = crf.transitions.double().clamp(-MAX_TRANSITION, MAX_TRANSITION)
    if crf.allowed is not None:
        moves = moves.masked_fill(torch.tensor(~crf.allowed), -torch.inf)
    for rows in torch.arange(len(emissions)).split(lengths[lengths > 0].tolist()):
        paths = torch.tensor(list(itertools.product(range(len(crf.states)), repeat=len(rows))))
        states = torch.nn.functional.pad(torch.tensor(crf.states)[paths], (1, 1), value=-1)
        scores = emissions.double()[rows, paths].sum(1)
        scores = scores + moves[states[:, :-1], states[:, 1:]].sum(1)
        possible = scores.isfinite()
        yield rows, paths[possible], (scores[possible] / temperature).log_softmax(0)


@given(problems(), st.booleans())
def test_loss_and_gradient_equal_enumeration(problem, partly_labelled):
    crf, emissions, lengths = problem
    tags = len(crf.states)
    tag_sets = np.array([[True] * tags, [tag % 2 == 0 for tag in range(tags)]])
    labels = torch.cat(
        [paths[torch.randint(len(paths), ())] for _, paths, _ in enumerate_paths(*problem)]
    )
    if partly_labelled:
        vague = tags + torch.randint(2, labels.shape) * (labels % 2 == 0)
        labels = torch.where(torch.rand(len(labels)) < 0.6, vague, labels)
    allowed = torch.cat([torch.eye(tags, dtype=bool), torch.tensor(tag_sets)])[labels]
    expected = -sum(
        log_p[allowed[rows, paths].all(1)].logsumexp(0)
        for rows, paths, log_p in enumerate_paths(*problem)
    )
    loss = crf.loss(emissions, lengths, labels, tag_sets)
    assert loss.item() == pytest.approx(expected.item(), abs=2e-4)
    ours, theirs = (torch.autograd.grad(x, [emissions, crf.transitions]) for x in (loss, expected))
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=0)


@given(problems(), st.sampled_from([1, 1.7]))
def test_best_path_marginals_and_spans_equal_enumeration(problem, temperature):
    crf, emissions, lengths = problem
    decoding = crf.decode(emissions, lengths, temperature)
    tags, probabilities = torch.tensor(decoding.tags), torch.tensor(decoding.marginals)
    for rows, paths, log_p in enumerate_paths(*problem, temperature):
        agrees = paths == tags[rows]
        assert log_p[agrees.all(1)].item() == pytest.approx(log_p.max().item(), abs=1e-4)
        marginals = log_p.exp() @ agrees.double()
        torch.testing.assert_close(probabilities[rows].double(), marginals, atol=1e-4, rtol=0)
        spans = np.array(list(itertools.combinations(range(len(rows) + 1), 2)))
        expected = [log_p.exp()[agrees[:, start:end].all(1)].sum().item() for start, end in spans]
        found = decoding.span_probabilities(*(spans + rows[0].item()).T)
        assert found == pytest.approx(expected, abs=1e-4)


@given(problems(), st.sampled_from([1, 2, 7, 100]), st.sampled_from([1, 1.7]))
def test_n_best_equals_enumeration(problem, count, temperature):
    crf, emissions, lengths = problem
    paths, probabilities = crf.best_paths(emissions, lengths, count, temperature)
    best, own = torch.zeros(1), torch.zeros(len(paths))
    for rows, every_path, log_p in enumerate_paths(*problem, temperature):
        best = (best[:, None] + log_p).flatten().sort(descending=True).values[:count]
        is_it = (torch.tensor(paths)[:, None, rows] == every_path).all(2)
        assert is_it.any(1).all()
        own = own + is_it.double() @ log_p
    assert len(np.unique(paths, axis=0)) == len(best)
    assert own.tolist() == pytest.approx(best.tolist(), abs=1e-3)
    assert probabilities == pytest.approx(best.exp().tolist(), abs=1e-4)


@given(st.integers(0, 1000))
def test_paths_are_valid_and_finite_however_wild_the_scores(seed):
    torch.manual_seed(seed)
    tagset, lengths = EntityTagset(["A", "B"]), np.array([1, 2, 30])
    crf, emissions = CRF(tagset.state_sizes, tagset.allowed), 200 * torch.randn(33, 9)
    crf.transitions.data.normal_(std=20)
    decoding = crf.decode(emissions, lengths)
    for tags in (decoding.tags, *crf.best_paths(emissions, lengths, 3)[0]):
        path = np.insert(tags, [0, 1, 3, 33], -1)
        assert tagset.allowed[path[:-1], path[1:]].all()
    spans = decoding.span_probabilities(np.arange(3, 30), np.arange(6, 33))
    assert ((spans >= 0) & (spans <= 1)).all()
    assert crf.loss(emissions, lengths, torch.zeros(33, dtype=int)).isfinite()


def test_without_learnt_transitions_it_is_a_softmax():
    crf, emissions, labels = CRF([4], learnt=False), torch.randn(6, 4), torch.randint(4, (6,))
    expected = torch.nn.functional.cross_entropy(emissions, labels, reduction="sum")
    torch.testing.assert_close(crf.loss(emissions, np.array([2, 4]), labels), expected)
    assert not list(crf.parameters())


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
    best = crf.decode(emissions[mask], lengths.numpy()).tags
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
    decoding = crf.decode(torch.tensor([[1.0, 0], [0, 9]]), np.array([2]))
    assert decoding.tags.tolist() == [1, 1]
    assert decoding.marginals[0] == pytest.approx(1 / (1 + np.exp(-3)), abs=1e-3)


def test_a_long_sequence_does_not_underflow():
    emissions = 20 * torch.randn(20_000, 5)
    total = CRF([2, 3]).log_partition(emissions, np.array([20_000]))
    torch.testing.assert_close(total, emissions.logsumexp(1).sum())


def test_labels_out_of_range_are_refused():
    with pytest.raises(ValueError, match="from 0 to 1"):
        CRF([1, 1]).loss(torch.zeros(1, 2), np.array([1]), torch.tensor([-1]))
