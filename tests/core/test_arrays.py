import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from rnnviz.core.arrays import aligned_zeros, log10, median, padded, quantiles


@pytest.mark.filterwarnings("ignore:All-NaN")
@settings(derandomize=True, deadline=None, database=None)
@given(arrays(float, array_shapes(min_dims=1, max_dims=3), elements=st.floats(-1e6, 1e6) | st.just(np.nan)))
def test_quantiles_match_numpys(runs):
    shares = (0, 0.1, 0.5, 0.9, 1)
    np.testing.assert_allclose(quantiles(runs, shares), np.nanquantile(runs, shares, axis=0), atol=1e-6)


def test_a_gradient_of_zero_does_not_turn_a_median_into_nan():
    runs = np.array([[-np.inf, -np.inf, -np.inf], [-np.inf, 1, 1], [1, 2, np.nan]])
    assert median(runs).tolist() == [-np.inf, 1, -np.inf]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_aligned_zeros_start_on_a_cache_line(dtype):
    for zeros in [aligned_zeros((size, 3), dtype) for size in range(1, 20)]:
        assert zeros.ctypes.data % 64 == 0 and zeros.dtype == dtype and not zeros.any()


def test_log10_is_of_the_size_and_takes_zero():
    assert log10(np.array([-100, 0, 1], np.float32)).tolist() == [2, -np.inf, 0]


def test_short_rows_are_padded_with_nan():
    np.testing.assert_array_equal(padded([np.ones(2), np.ones(0)], 3), [[1, 1, np.nan], [np.nan] * 3])
