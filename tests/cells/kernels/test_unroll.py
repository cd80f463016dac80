"""The float64 kernels, forward and backward, against PyTorch's cells."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from rnnviz.cells.kernels.reach import log10_input_gradient
from rnnviz.cells.kernels.unroll import record
from rnnviz.cells.weights import pack
from tests.reference import CELLS, input_gradient, new_cell, tensors_of, unroll

quick = settings(max_examples=25, derandomize=True, deadline=None, database=None)
sizes = st.tuples(st.integers(1, 12), st.integers(1, 5), st.integers(1, 9), st.integers(1, 4))


def network(kind, size, seed):
    steps, inputs, hidden, batch = size
    cell = new_cell(kind, inputs, hidden, seed).double()
    x = np.random.default_rng(seed).normal(size=(steps, batch, inputs))
    packed = pack(kind, tensors_of(cell))
    return cell, x, packed, record(kind, packed, x.swapaxes(1, 2))


@pytest.mark.parametrize("kind", CELLS)
@quick
@given(size=sizes, seed=st.integers(0, 1000))
def test_states_match_pytorch(kind, size, seed):
    cell, x, _, tape = network(kind, size, seed)
    h, c = unroll(cell, torch.tensor(x))
    np.testing.assert_allclose(tape.h.swapaxes(1, 2), h.detach(), atol=1e-13)
    np.testing.assert_allclose(tape.c[1:].swapaxes(1, 2), c.detach(), atol=1e-13)


@pytest.mark.parametrize("kind", CELLS)
@quick
@given(size=sizes, seed=st.integers(0, 1000), every_step=st.booleans())
def test_input_gradients_match_autograd(kind, size, seed, every_step):
    cell, x, packed, tape = network(kind, size, seed)
    readout = np.random.default_rng(seed).normal(size=cell.hidden_size)
    mean_square = (input_gradient(cell, x, readout, every_step) ** 2).sum(axis=2).mean(axis=1)
    computed = log10_input_gradient(kind, packed, tape, readout, every_step)
    np.testing.assert_allclose(computed, np.log10(mean_square) / 2, atol=1e-9)


@pytest.mark.parametrize("kind", CELLS)
def test_ending_early_is_the_same_as_a_shorter_sequence(kind):
    cell, x, packed, tape = network(kind, (12, 3, 4, 1), seed=0)
    expected = np.log10(np.linalg.norm(input_gradient(cell, x[:5]), axis=(1, 2)))
    np.testing.assert_allclose(log10_input_gradient(kind, packed, tape, np.ones(4), steps=5), expected, atol=1e-10)


@pytest.mark.parametrize("w", [1e-3, 0.5, 30.0])
def test_gradients_beyond_the_range_of_float64_keep_their_digits(w):
    """A unit that rests at 0 is linear, so the gradient k steps back is w^k."""
    packed = np.array([[w, 0, 1, 0]])
    tape = record("rnn", packed, np.zeros((2000, 1, 1)))
    computed = log10_input_gradient("rnn", packed, tape, np.ones(1))
    np.testing.assert_allclose(computed[::-1], np.arange(2000) * np.log10(w), atol=1e-8)


def test_a_gradient_of_exactly_zero_is_minus_infinity():
    packed = np.array([[0.0, 0, 1, 0]])
    tape = record("rnn", packed, np.zeros((3, 1, 1)))
    assert log10_input_gradient("rnn", packed, tape, np.ones(1)).tolist() == [-np.inf, -np.inf, 0]
