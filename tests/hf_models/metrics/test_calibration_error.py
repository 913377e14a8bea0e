import numpy as np
import pytest
from sklearn.calibration import calibration_curve

from hf_models import metrics


def test_the_bins_equal_scikit_learns():
    random = np.random.default_rng(0)
    confidences = random.random(500) ** 0.3
    is_right = random.random(500) < confidences**2
    result = metrics.load("calibration_error").compute(predictions=confidences, references=is_right)
    accuracies, means = calibration_curve(is_right, confidences, n_bins=10)
    sizes = [size for size in np.histogram(confidences, 10, (0, 1))[0] if size]
    assert [row["accuracy"] for row in result["bins"]] == pytest.approx(accuracies)
    assert result["score"] == pytest.approx(
        100 * np.average(abs(accuracies - means), weights=sizes)
    )


def test_certainty_is_in_the_last_bin_and_percentages_are_refused():
    metric = metrics.load("calibration_error")
    assert metric.compute(predictions=[1, 0.9], references=[False, True])["score"] == pytest.approx(
        45
    )
    with pytest.raises(ValueError, match="from 0 to 1"):
        metric.compute(predictions=[90], references=[True])
