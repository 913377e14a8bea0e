import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_models.kernels import activations, matmul


def multiply(inputs, matrix, int16):
    out = np.empty((len(inputs), matmul.padded(matrix.shape[1])), np.float32)
    matmul.affine(inputs, matmul.pack(matrix, int16), np.ones(matrix.shape[1], np.float32), out)
    return out[:, : matrix.shape[1]] - 1


@given(st.integers(0, 80), st.integers(1, 70), st.integers(1, 70), st.booleans())
def test_product_equals_numpy_and_ignores_other_rows(rows, depth, width, int16):
    rng = np.random.default_rng(rows)
    inputs = rng.standard_normal((rows, depth), np.float32)
    matrix = rng.standard_normal((depth, width), np.float32)
    product = multiply(inputs, matrix, int16)
    np.testing.assert_allclose(product, inputs @ matrix, atol=0.02 if int16 else 1e-4)
    assert np.array_equal(multiply(inputs[-1:], matrix, int16), product[-1:])


@pytest.mark.parametrize("depth", [2, 191, 4096])
@pytest.mark.parametrize("value", [-3.0, 0.0, 1e6])
def test_int16_sums_do_not_overflow_at_full_scale(depth, value):
    product = multiply(np.full((3, depth), value, np.float32), np.ones((depth, 5), "f"), True)
    np.testing.assert_allclose(product, depth * value, rtol=1e-5)


def test_activations_equal_numpy():
    points = np.linspace(-79, 79, 1001, dtype=np.float32)
    exact = points.astype(float)
    np.testing.assert_allclose(list(map(activations.exp, points)), np.exp(exact), rtol=1e-5)
    np.testing.assert_allclose(list(map(activations.tanh, points)), np.tanh(exact), atol=1e-6)
    assert activations.sigmoid(np.float32(1e9)) == 1
    assert 0 < activations.exp(np.float32("-inf")) < 1e-30
