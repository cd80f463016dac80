"""Four small operations that Numba's Python cannot say, written in LLVM's instructions instead.

Each docstring gives the same thing in NumPy, so the other kernels can be read without this file. LLVM turns a vector
of any length into the registers that the processor has. The order of every sum is fixed here, not by the processor.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

from rnnviz.core.arrays import Array

DOT_BYTES = 128  # of running sums in a dot product


def _multiply_add(builder: Any, a: Any, b: Any, c: Any) -> Any:
    kind = a.type
    name = f"v{kind.count}{kind.element.intrinsic_name}" if isinstance(kind, ir.VectorType) else kind.intrinsic_name
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(kind, [kind] * 3), f"llvm.fmuladd.{name}")
    return builder.call(function, [a, b, c])


def _shuffled(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), lanes))


class _Array:
    """Reads and writes an array in vectors, whose elements are neighbours in memory."""

    def __init__(self, context: Any, builder: Any, kind: Any, value: Any, size: int) -> None:
        self.builder, self.array = builder, context.make_array(kind)(context, builder, value)
        self.shape, self.strides = (
            cgutils.unpack_tuple(builder, each) for each in (self.array.shape, self.array.strides)
        )
        self.itemsize = kind.dtype.bitwidth // 8
        self.vector = ir.VectorType(context.get_value_type(kind.dtype), max(1, size // self.itemsize))

    def _address(self, index: tuple[Any, ...]) -> Any:
        address = self.builder.bitcast(self.array.data, cgutils.voidptr_t)
        for position, stride in zip(index, self.strides, strict=True):
            address = self.builder.gep(address, [self.builder.mul(position, stride)])
        return self.builder.bitcast(address, self.vector.as_pointer())

    def load(self, *index: Any) -> Any:
        return self.builder.load(self._address(index), align=self.itemsize)

    def store(self, vector: Any, *index: Any) -> None:
        self.builder.store(vector, self._address(index), align=self.itemsize)


@intrinsic  # type: ignore[untyped-decorator]
def _scalar_multiply_add(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a·b + c: one instruction and one rounding, where the processor has that."""
    return a(a, a, a), lambda context, builder, signature, values: _multiply_add(builder, *values)


@intrinsic  # type: ignore[untyped-decorator]
def _flat(typing: Any, kind: Any) -> Any:
    """array.ravel(), of an array that is contiguous already."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array, row = (
            context.make_array(kind)(context, builder, values[0]),
            context.make_array(row_kind)(context, builder),
        )
        populate_array(row, array.data, [array.nitems], [array.itemsize], array.itemsize, meminfo=None)
        return row._getvalue()

    row_kind = kind.copy(ndim=1)
    return (row_kind(kind), generate) if kind.layout == "C" else None


@intrinsic  # type: ignore[untyped-decorator]
def _dot(typing: Any, a_kind: Any, b_kind: Any) -> Any:
    """a @ b, for two contiguous vectors."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def add_products(total: Any, start: Any, size: int) -> tuple[Any, Any]:
            """Goes on from `start` while a whole vector is left. Returns the sums, and where it stopped."""
            a, b = (_Array(context, builder, signature.args[at], values[at], size) for at in range(2))
            lanes, sums = start.type(a.vector.count), cgutils.alloca_once_value(builder, total or a.vector(None))
            stop = builder.sub(a.shape[0], builder.urem(a.shape[0], lanes))
            with cgutils.for_range_slice(builder, start, stop, lanes) as (j, _):
                builder.store(_multiply_add(builder, a.load(j), b.load(j), builder.load(sums)), sums)
            return builder.load(sums), stop

        total, stop = add_products(None, cgutils.intp_t(0), DOT_BYTES)
        while (half := total.type.count // 2) > 0:  # add the upper half to the lower, until one number is left
            total = builder.fadd(*(_shuffled(builder, total, [*range(start, start + half)]) for start in (0, half)))
        total, _ = add_products(total, stop, 0)
        return builder.extract_element(total, cgutils.int32_t(0))

    return a_kind.dtype(a_kind, b_kind), generate


def tile_product(rows: int, size: int) -> Callable[[Array, Array, Array, int, int, bool], None]:
    """The product of one tile, of `rows` rows and `size` bytes (one number at least), whose sums stay in registers:

        def product(left, right, out, m, n, add):
            i, j = slice(m, m + rows), slice(n, n + size // out.itemsize)
            out[i, j] = (out[i, j] if add else 0) + left[i, :] @ right[:, j]

    The tile may reach past the last row, but not the last column. Rows of `right` and `out` must be contiguous.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        kinds, (m, n, add) = signature.args, values[3:]
        left, right, out = (_Array(context, builder, kinds[at], values[at], size if at else 0) for at in range(3))
        last = builder.sub(out.shape[0], m.type(1))
        below = (builder.add(m, m.type(row)) for row in range(rows))
        places = [builder.select(builder.icmp_signed("<", i, last), i, last) for i in below]  # the last may repeat
        sums = [(i, cgutils.alloca_once_value(builder, out.vector(None))) for i in places]
        with builder.if_then(add):
            for i, total in sums:
                builder.store(out.load(i, n), total)
        with cgutils.for_range(builder, right.shape[0]) as loop:
            row = right.load(loop.index, n)
            for i, total in sums:
                factor = _shuffled(builder, left.load(i, loop.index), [0] * out.vector.count)
                builder.store(_multiply_add(builder, factor, row, builder.load(total)), total)
        for i, total in sums:
            out.store(builder.load(total), i, n)

    def product(typing: Any, left: Any, right: Any, out: Any, m: Any, n: Any, add: Any) -> Any:
        return types.none(left, right, out, types.intp, types.intp, types.boolean), generate

    return intrinsic(product)  # type: ignore[no-any-return]


multiply_add: Callable[[float, float, float], float] = _scalar_multiply_add
flat: Callable[[Array], Array] = _flat
dot: Callable[[Array, Array], float] = _dot
