import numpy as np
import pytest
from scipy import stats

from hf_models import metrics


@pytest.mark.parametrize("seed", range(3))
def test_it_equals_scipy_with_ties(seed):
    first, second = np.random.default_rng(seed).integers(6, size=(2, 30))
    found = metrics.load("correlation").compute(predictions=first, references=second)
    assert found["pearson"] == pytest.approx(100 * stats.pearsonr(first, second)[0])
    assert found["score"] == pytest.approx(100 * stats.spearmanr(first, second)[0])


def test_a_constant_side_scores_zero():
    found = metrics.load("correlation").compute(predictions=[1, 1], references=[1, 2])
    assert set(found.values()) == {0}
