"""The textbook cells against PyTorch, and the compiled kernels against the textbook cells."""

import numpy as np
import pytest
import torch

from rnnviz.cells import bptt, gru, lstm, rnn
from rnnviz.cells.kernels import unroll as kernels
from rnnviz.cells.weights import CELL_NUMBER, pack, unpack
from rnnviz.training.optimisers import clip_norm

CELLS = {"rnn": (rnn, torch.nn.RNN), "gru": (gru, torch.nn.GRU), "lstm": (lstm, torch.nn.LSTM)}
each_case = pytest.mark.parametrize(("kind", "seed"), [(kind, seed) for kind in CELLS for seed in range(5)])


def by_symbol(kind, tensors, gradient=False):
    """PyTorch adds two biases where the textbook has one, so each of the two has the whole gradient of that one."""
    w_ih, w_hh, b_ih, b_hh = (tensors[name] for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh"))
    b = b_ih if gradient else b_ih + b_hh
    if kind == "rnn":
        return {"W_hh": w_hh, "W_xh": w_ih, "b": b}
    names = "ifgo" if kind == "lstm" else "rug"
    blocks = zip(names, np.split(np.hstack([w_hh, w_ih]), len(names)), np.split(b, len(names)), strict=True)
    p = {key: value for name, w, bias in blocks for key, value in ((f"W_{name}", w), (f"b_{name}", bias))}
    last = slice(-w_hh.shape[1], None)
    return p | ({"W_g": w_ih[last], "b_g": b_ih[last], "W_m": w_hh[last], "b_m": b_hh[last]} if kind == "gru" else {})


class Case:
    def __init__(self, kind, seed):
        dice = np.random.default_rng(seed)
        steps, inputs, hidden = dice.integers((4, 1, 1), (14, 5, 7)).tolist()
        self.kind, self.cell, self.module = kind, CELLS[kind][0], CELLS[kind][1](inputs, hidden).double()
        for parameter in self.module.parameters():
            parameter.data = torch.tensor(dice.normal(scale=0.6, size=parameter.shape))
        self.tensors = {name[:-3]: value.detach().numpy() for name, value in self.module.named_parameters()}
        self.p = by_symbol(kind, self.tensors)
        self.xs, self.targets = dice.normal(size=(steps, inputs)), dice.normal(size=(steps, hidden))
        self.start = (np.zeros(hidden),) * (2 if kind == "lstm" else 1)
        self.states = bptt.unroll(self.cell, self.p, self.xs, self.start)
        self.hs = np.array([state[0] for state in self.states[1:]])

    def gradient(self):
        return bptt.bptt(self.cell, self.p, self.xs, self.states, self.hs - self.targets)

    def torch_backward(self, steps=slice(None), state=None):
        self.module.zero_grad()
        hs, state = self.module(torch.tensor(self.xs[steps]), state)
        ((hs - torch.tensor(self.targets[steps])) ** 2 / 2).sum().backward()
        return hs.detach(), tuple(part.detach() for part in state) if self.kind == "lstm" else state.detach()

    def torch_gradient(self):
        tensors = {name[:-3]: value.grad.numpy() for name, value in self.module.named_parameters()}
        return by_symbol(self.kind, tensors, gradient=True)


def assert_same(ours, theirs):
    assert ours.keys() == theirs.keys()
    for name in ours:
        np.testing.assert_allclose(ours[name], theirs[name], atol=1e-11, err_msg=name)


@each_case
def test_states_and_gradients_match_pytorch(kind, seed):
    case = Case(kind, seed)
    np.testing.assert_allclose(case.hs, case.torch_backward()[0], atol=1e-13)
    assert_same(case.gradient(), case.torch_gradient())


@each_case
def test_truncation_matches_detaching_the_state(kind, seed):
    case, state = Case(kind, seed), None
    windows = list(bptt.truncated_bptt(case.cell, case.p, case.xs, case.targets, np.subtract, case.start, 3))
    for start, gradient in zip(range(0, len(case.xs), 3), windows, strict=True):
        _, state = case.torch_backward(slice(start, start + 3), state)
        assert_same(gradient, case.torch_gradient())


@each_case
def test_the_kernels_match_the_textbook(kind, seed):
    case = Case(kind, seed)
    weights = pack(kind, case.tensors)
    tape = kernels.record(kind, weights, case.xs[:, :, None])
    np.testing.assert_allclose(tape.h[:, :, 0], case.hs, atol=1e-13)
    state = case.hs.shape[1], 1
    d_h, d_c, d_a, d_weights = map(np.zeros, (state, state, (len(weights), 1), weights.shape))
    for t in reversed(range(len(case.xs))):
        d_h[:, 0] += case.hs[t] - case.targets[t]
        kernels.step_back(CELL_NUMBER[kind], kernels.transposed(weights), tape, t, d_h, d_c, d_a)
        d_weights += np.outer(d_a, tape.z[t])
    assert_same(by_symbol(kind, unpack(kind, d_weights), gradient=True), case.gradient())


@pytest.mark.parametrize("threshold", [0.01, 1.0, 1e6])
def test_clipping_matches_pytorch_and_the_kernel(threshold):
    gradient = Case("lstm", 0).gradient()
    clipped = np.concatenate([d.ravel() for d in bptt.clip(gradient, threshold).values()])
    vector = np.concatenate([d.ravel() for d in gradient.values()]).astype(np.float32)
    parameter = torch.zeros(len(vector), requires_grad=True)
    parameter.grad = torch.tensor(vector)
    torch.nn.utils.clip_grad_norm_([parameter], threshold)
    clip_norm(vector, threshold)
    np.testing.assert_allclose(clipped, parameter.grad, rtol=1e-5)
    np.testing.assert_allclose(clipped, vector, rtol=1e-5)
