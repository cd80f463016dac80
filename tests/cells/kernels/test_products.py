"""The products against NumPy, at sizes on both sides of every tile's edge."""

import itertools
import os
import platform
import subprocess
import sys

import numba
import numpy as np
import pytest

from rnnviz.cells.kernels.instructions import tile_product
from rnnviz.cells.kernels.products import multiply, sum_of_outer_products

SIZES = (1, 2, 3, 4, 5, 8, 9, 15, 16, 17, 32, 33, 63, 64, 87, 129)
FENCE = 99


def whole_numbers(rng, shape, dtype):
    """Their sums of products are exact, in any order."""
    return rng.integers(-9, 10, shape).astype(dtype)


def fenced(values):
    """A copy, and the longer array that it lies in, which shows a write outside it."""
    memory = np.full(values.size + 256, FENCE, values.dtype)
    inside = memory[128:-128].reshape(values.shape)
    inside[:] = values
    return inside, memory


def is_intact(memory):
    return (memory[:128] == FENCE).all() and (memory[-128:] == FENCE).all()


@numba.njit
def multiply_transposed(transposed, columns, out, add):
    multiply(transposed.T, columns, out, add)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_product_matches_numpy_and_writes_nowhere_else(dtype):
    rng = np.random.default_rng(0)
    for rows, inner, batch, add in itertools.product(SIZES, (1, 5, 32, 70), SIZES, (False, True)):
        matrix, columns, before = (whole_numbers(rng, s, dtype) for s in ((rows, inner), (inner, batch), (rows, batch)))
        for function, stored in ((multiply, matrix), (multiply_transposed, matrix.T.copy())):
            out, memory = fenced(before)
            function(stored, columns, out, add)
            assert (out == matrix @ columns + add * before).all() and is_intact(memory), (rows, inner, batch, add)


def test_a_sum_of_outer_products_matches_numpy_and_writes_nowhere_else():
    rng = np.random.default_rng(0)
    for steps, rows, columns, batch in itertools.product((1, 3), (1, 4, 9), SIZES, (1, 2, 16)):
        left, right = (whole_numbers(rng, (steps, size, batch), np.float32) for size in (rows, columns))
        total, around_total = fenced(np.full((rows, columns), np.nan, np.float32))
        spare, around_spare = fenced(np.full((batch, columns), np.nan, np.float32))
        sum_of_outer_products(left, right, total, spare)
        assert (total == np.einsum("tmb,tnb->mn", left, right)).all(), (steps, rows, columns, batch)
        assert is_intact(around_total) and is_intact(around_spare)


eight_rows = tile_product(8, 64)


@numba.njit
def multiply_as_with_avx_512(left, right, out):
    for m in range(0, len(out), 8):
        eight_rows(left, right, out, m, 0, False)


def test_the_shape_of_the_tiles_changes_no_bit():
    rng = np.random.default_rng(0)
    matrix, columns = rng.standard_normal((67, 70), np.float32), rng.standard_normal((70, 16), np.float32)
    expected, tall = np.zeros((2, 67, 16), np.float32)
    multiply(matrix, columns, expected, False)
    multiply_as_with_avx_512(matrix, columns, tall)
    np.testing.assert_array_equal(tall, expected)
    for batch in (1, 3, 4):
        narrow = np.zeros((67, batch), np.float32)
        multiply_transposed(matrix.T.copy(), columns[:, :batch].copy(), narrow, False)
        np.testing.assert_array_equal(narrow, expected[:, :batch])


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="other families have no such older kind")
def test_the_products_are_right_on_a_processor_without_avx(tmp_path):
    oldest = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(tmp_path)}
    check = "test_a_product_matches_numpy_and_writes_nowhere_else"
    code = f"import runpy; runpy.run_path({__file__!r})[{check!r}]('float32')"
    subprocess.run([sys.executable, "-c", code], env=os.environ | oldest, check=True)
