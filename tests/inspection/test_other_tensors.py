"""Other tensors in a model's file are used, or named. The states are never different in silence."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from torch import nn

from rnnviz.inspection import inputs
from rnnviz.inspection.diagnosis import diagnose
from rnnviz.inspection.model_files import Question
from tests.inspection.saving import made, opened, state

X = np.random.default_rng(0).standard_normal((6, 3)).astype(np.float32)
LSTM, CELL = made(nn.LSTM, 3, 5, 2), made(nn.LSTMCell, 3, 5)
MODEL = state(lstm=LSTM, fc=made(nn.Linear, 5, 1))
H0, C0 = torch.randn(2, 2, 1, 5, generator=torch.Generator().manual_seed(0))


def assert_gives(network, expected):
    assert_allclose(diagnose(network, inputs.Input(X, "")).trace.output, expected, atol=1e-6)


@pytest.mark.parametrize("dropped_copy", [True, False])
@pytest.mark.parametrize("raw", ["rnn.module.weight_hh_l0_raw", "rnn.weight_hh_l0_raw"])
def test_the_weights_from_before_weight_dropout_are_used(raw, dropped_copy):
    tensors = {raw: LSTM.weight_hh_l0} | state(rnn=nn.ModuleDict({"module": LSTM}))
    whole = tensors.pop("rnn.module.weight_hh_l0")
    network = opened(tensors | ({"rnn.module.weight_hh_l0": 2 * whole * (whole > 0)} if dropped_copy else {}))
    assert_gives(network, LSTM(torch.tensor(X))[0])
    assert len(network.notes) == 1 and f"`{raw}`" in network.notes[0]


@pytest.mark.parametrize(
    ("learned", "h_0", "c_0"),
    [
        ({"h0": H0, "c0": C0}, H0, C0),
        ({"init_cell": C0[:, 0], "init_hidden": H0[:, 0]}, H0, C0),
        ({"h_0": H0[0, 0]}, H0[[0, 0]], 0 * C0),
    ],
)
def test_a_learned_initial_state_is_used(learned, h_0, c_0):
    network = opened({"model": MODEL | learned})
    assert_gives(network, LSTM(torch.tensor(X), (h_0[:, 0], c_0[:, 0]))[0])
    assert len(network.notes) == 1 and all(f"`model.{name}`" in network.notes[0] for name in learned)


def test_another_modules_initial_state_is_not_used():
    gru = made(nn.GRU, 3, 5, 2)
    both = {"encoder": state(gru=gru), "decoder": state(gru=gru) | {"h0": H0}}
    assert_gives(opened(both, module="encoder.gru"), gru(torch.tensor(X))[0])
    assert_gives(opened(both, module="decoder.gru"), gru(torch.tensor(X), H0[:, 0])[0])


IN_THE_WAY = {
    "cell.norm_h.weight": state(cell=CELL) | {"cell.norm_h.weight": torch.ones(20), "cell.norm_h.bias": torch.ones(20)},
    "cell.peephole": state(cell=CELL) | {"cell.peephole": torch.ones(15)},
    "cell.gate.weight": state(cell=CELL) | {"cell.gate.weight": torch.ones(5, 5)},
    "in_loop.weight": state(cell=CELL, in_loop=nn.LayerNorm(5)),
    "bn.running_var": MODEL | state(bn=nn.BatchNorm1d(3, affine=False)),
    "first.weight": MODEL | state(first=nn.LayerNorm(3)),
    "h0": MODEL | {"h0": torch.ones(2, 8, 5)},  # one for each sequence of a batch
    "start": MODEL | {"start": H0},
}


@pytest.mark.parametrize("name", IN_THE_WAY)
def test_tensors_that_may_change_the_states_are_named_before_anything_is_run(name):
    with pytest.raises(Question, match=f"`{name}`.*rnnviz.{'check' if name.startswith('cell.') else 'trace'}"):
        opened(IN_THE_WAY[name])
    assert "its states are not these" in opened(IN_THE_WAY[name], others="ignore").notes[-1]


def test_other_layers_get_a_note_and_an_optimizer_gets_none():
    (note,) = opened(MODEL | state(before=made(nn.Linear, 9, 3), after=nn.LayerNorm(5))).notes
    assert note.startswith("Not run: `before`, `after`.")
    assert not opened({"model": MODEL, "optimizer": {"state": {0: {"exp_avg": H0}}}, "loss": torch.tensor(1.0)}).notes
