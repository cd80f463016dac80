import numba
import numpy as np
import pytest

from rnnviz.cells.kernels.activations import sigmoid, tanh, tanh_slope


@numba.njit(error_model="numpy")
def compiled(x):
    out = np.empty((3, len(x)), x.dtype)
    for j in range(len(x)):
        out[0, j], out[1, j], out[2, j] = tanh(x[j]), sigmoid(x[j]), tanh_slope(x[j])
    return out


@pytest.mark.parametrize(("dtype", "error"), [(np.float32, 1e-6), (np.float64, 1e-15)])
def test_values_match_numpy(dtype, error):
    x = np.linspace(-30, 30, 60_001).astype(dtype)
    wide = x.astype(np.float64)
    expected = [np.tanh(wide), 1 / (1 + np.exp(-wide)), np.cosh(wide) ** -2]
    np.testing.assert_allclose(compiled(x), expected, rtol=0, atol=error)


def test_float32_tanh_never_leaves_its_range():
    x = np.geomspace(1, 3e38, 100_000).astype(np.float32)
    assert np.abs(compiled(np.concatenate([x, -x]))[0]).max() == 1


def test_float32_tanh_keeps_small_values_exactly_enough():
    x = np.geomspace(1e-30, 1e-2, 1000).astype(np.float32)
    np.testing.assert_allclose(compiled(x)[0], np.tanh(x), rtol=1e-6)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_infinity_saturates_and_nan_passes_through(dtype):
    values = compiled(np.array([np.inf, -np.inf, np.nan], dtype))
    np.testing.assert_array_equal(values, [[1, -1, np.nan], [1, 0, np.nan], [0, 0, np.nan]])


def test_the_float64_slope_outlives_the_rounding_of_tanh():
    x = np.array([20.0, -100.0, 300.0])
    np.testing.assert_allclose(compiled(x)[2], np.cosh(x) ** -2, rtol=1e-13)
