"""The matrix products of BPTT. They are so small that BLAS would spend much of its time in setting them up."""

from numba.core.registry import cpu_target

from rnnviz.cells.kernels.compiled import kernel, kernel_for_any_layout
from rnnviz.cells.kernels.instructions import dot, tile_product
from rnnviz.core.arrays import Array

*_, _FEATURES = cpu_target.target_context.codegen().magic_tuple()  # of the processor that Numba compiles for

# A product is made in tiles that fit the processor's registers. Every element is summed in order, so their shape
# changes no bit. A tile needs eight registers of sums to keep the processor busy, and in AVX-512 a row takes only one.
ROWS = 8 if "+avx512f" in _FEATURES else 4
LONG, WIDE, NARROW = 256, 64, 16  # bytes
_long_tile = tile_product(1, LONG)
_wide_tile, _narrow_tile, _column_tile = (tile_product(ROWS, size) for size in (WIDE, NARROW, 0))


@kernel
def clear(values: Array) -> None:
    for j in range(values.size):
        values[j] = 0


@kernel
def copy(source: Array, target: Array) -> None:
    for j in range(source.size):
        target[j] = source[j]


@kernel_for_any_layout
def _product(left: Array, right: Array, out: Array, add: bool) -> None:
    """out[M, N] = left[M, K]·right[K, N], or += if `add`. The rows of `right` and `out` must be contiguous."""
    rows, columns = out.shape
    long, wide, narrow = LONG // out.itemsize, WIDE // out.itemsize, NARROW // out.itemsize
    for m in range(0, rows, ROWS):
        n = 0
        while rows == 1 and n + long <= columns:
            _long_tile(left, right, out, m, n, add)
            n += long
        while n + wide <= columns:
            _wide_tile(left, right, out, m, n, add)
            n += wide
        while n + narrow <= columns:
            _narrow_tile(left, right, out, m, n, add)
            n += narrow
        while n < columns:
            _column_tile(left, right, out, m, n, add)
            n += 1


@kernel_for_any_layout
def multiply(matrix: Array, columns: Array, out: Array, add: bool) -> None:
    """out[R, B] = matrix[R, C]·columns[C, B], or += if `add`. The matrix may be stored by rows or by columns."""
    if out.shape[1] > 1:  # a vector instruction works along the batch
        _product(matrix, columns, out, add)
    elif matrix.strides[0] == matrix.itemsize:  # or else down a column of the matrix
        _product(columns.T, matrix.T, out.T, add)
    else:  # or else along a row
        for r in range(len(out)):
            total = dot(matrix[r], columns[:, 0])
            out[r, 0] = out[r, 0] + total if add else total


@kernel_for_any_layout
def sum_of_outer_products(left: Array, right: Array, total: Array, spare: Array) -> None:
    """total[M, N] = Σ_t left[t]·right[t]ᵀ, for left[T, M, B] and right[T, N, B]. It works in spare[B, N or more]."""
    steps, columns, batch = right.shape
    if batch == 1:  # one product for the whole window
        _product(left[:, :, 0].T, right[:, :, 0], total, False)
        return
    for t in range(steps):
        for b in range(batch):
            for n in range(columns):
                spare[b, n] = right[t, n, b]
        _product(left[t], spare, total, t > 0)
