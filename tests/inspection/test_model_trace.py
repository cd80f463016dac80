"""A whole model's trace, against what its modules were really given and really returned."""

import pytest
import torch
from numpy.testing import assert_allclose
from torch import nn

import rnnviz
from tests.inspection.checking import programs
from tests.inspection.checking.programs import B, D, H, T


def assert_same(trace, expected):
    assert_allclose(trace.output, expected.output, atol=1e-5)
    assert trace.lengths.tolist() == expected.lengths.tolist()
    for layer, other in zip(trace.layers, expected.layers, strict=True):
        assert (layer.depth, layer.reverse, list(layer.gates)) == (other.depth, other.reverse, list(other.gates))
        for values, wanted in zip(
            *([each.hidden, each.cell, *each.gates.values()] for each in (layer, other)), strict=True
        ):
            assert values is wanted is None or abs(values - wanted).max() < 1e-5


class Caller(nn.Module):
    def __init__(self, rnn, forward):
        super().__init__()
        self.rnn, self.function = rnn, forward

    def forward(self, *inputs):
        return self.function(self.rnn, *inputs)


def test_a_packed_layer_behind_an_embedding():
    model = programs.UnpackedTagger(False).eval()
    x, lengths = model.arguments()["inputs"]
    trace = rnnviz.trace(model, (x, lengths))
    assert list(trace.modules) == ["lstm"] and trace.layers == trace["lstm"].layers
    assert_allclose(trace.output, model(x, lengths).detach(), atol=1e-6)
    assert_same(trace["lstm"], rnnviz.trace(model.lstm, programs.packed(model.embed(x), lengths)))
    assert rnnviz.figures.trace(trace["lstm"]).data
    with pytest.raises(KeyError, match="It ran: lstm"):
        trace["gru"]


@pytest.mark.parametrize("packed", [False, True])
def test_the_state_and_options_are_those_of_the_call(packed):
    lstm = nn.LSTM(D, H, 2, bias=False, bidirectional=True, proj_size=5, batch_first=True)
    x, state = torch.randn(B, T, D), (torch.randn(4, B, 5), torch.randn(4, B, H))
    x = programs.packed(x, programs.sentences()["lengths"]) if packed else x
    assert_same(rnnviz.trace(Caller(lstm, nn.LSTM.__call__), x, state)["rnn"], rnnviz.trace(lstm, x, state))


def stepped(rnn, x):
    state = None
    for step in x:
        state = rnn(step, state) if isinstance(rnn, nn.RNNCellBase) else rnn(step[None], state)[1]
    return state


@pytest.mark.parametrize(
    ("kind", "options"), [("RNN", {"nonlinearity": "relu"}), ("GRU", {"bias": False}), ("LSTM", {})]
)
def test_a_loop_over_a_cell_or_a_layer_is_one_trace(kind, options):
    layer, cell, x = (
        getattr(nn, kind)(D, H, **options),
        getattr(nn, f"{kind}Cell")(D, H, **options),
        torch.randn(T, B, D),
    )
    cell.load_state_dict({name.removesuffix("_l0"): value for name, value in layer.state_dict().items()})
    for rnn in (layer, cell):
        trace = rnnviz.trace(Caller(rnn, lambda rnn, x: (stepped(rnn, x), stepped(rnn, -x))), x)
        assert list(trace.modules) == ["rnn", "rnn#2"]
        assert_same(trace["rnn"], rnnviz.trace(layer, x))
        assert_same(trace["rnn#2"], rnnviz.trace(layer, -x))


def test_a_cell_gets_the_state_that_forward_gave_it():
    def normalized(cell, x):
        states = [torch.zeros(B, H)]
        for step in x:
            states.append(cell(step, nn.functional.layer_norm(states[-1], [H])))
        return torch.stack(states[1:])

    model, x = Caller(nn.GRUCell(D, H), normalized), torch.randn(T, B, D)
    assert_allclose(rnnviz.trace(model, x)["rnn"].layers[0].hidden, model(x).detach(), atol=1e-5)
