import numpy as np
import pytest

from rnnviz.cells import weights
from tests.reference import CELLS, new_cell, tensors_of


@pytest.mark.parametrize("cell", CELLS)
@pytest.mark.parametrize(("inputs", "hidden"), [(1, 1), (3, 5), (7, 2)])
def test_unpacking_returns_pytorchs_tensors(cell, inputs, hidden):
    tensors = tensors_of(new_cell(cell, inputs, hidden, seed=0))
    np.testing.assert_equal(weights.unpack(cell, weights.pack(cell, tensors)), tensors)


@pytest.mark.parametrize("cell", CELLS)
def test_draws_have_pytorchs_order_shapes_and_bound(cell):
    drawn = weights.draw(cell, 3, 16, lambda k, shape: (k, shape))
    expected = [(name, (0.25, tensor.shape)) for name, tensor in tensors_of(new_cell(cell, 3, 16, seed=0)).items()]
    assert list(drawn.items()) == expected


def test_a_forget_bias_is_shared_by_the_two_forget_slices_and_touches_nothing_else():
    tensors, expected = (tensors_of(new_cell("lstm", 2, 3, seed=0)) for _ in range(2))
    weights.set_forget_bias(tensors, 3.0)
    expected["bias_ih"][3:6] = expected["bias_hh"][3:6] = 1.5
    np.testing.assert_equal(tensors, expected)
