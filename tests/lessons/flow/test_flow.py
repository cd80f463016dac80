import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import rnnviz
from rnnviz.lessons.flow import experiment as flow
from rnnviz.models import untrained
from tests.reference import CELLS, input_gradient, printed_as, unroll

quick = settings(max_examples=10, derandomize=True, deadline=None, database=None)

TABLE = {  # (cell, forget bias): T = 5, 10, 20, 40, 80, then log10 at T = 1,000
    ("rnn", None): "9.51e-02 2.06e-03 2.86e-07 4.71e-14 5.47e-29 -366.06",
    ("lstm", None): "1.13e-01 9.79e-03 3.54e-05 1.64e-09 5.27e-18 -217.85",
    ("lstm", 2): "4.62e-01 2.76e-01 1.54e-01 3.48e-02 3.12e-03 -26.89",
    ("gru", None): "1.32e-01 . . 5.98e-09 1.37e-17 -205.26",
    ("lstm", -1): "2.29e-02 . . 2.51e-17 9.79e-34 -413.42",
    ("lstm", 3): "5.95e-01 . . 2.41e-01 3.35e-01 -6.28",
}


def first_input(**given):
    """[run]  log10 of the gradient that reaches x_1."""
    return rnnviz.run("flow", **given).log10_input_gradient_by_seed[:, 0]


def pytorchs_own(kind, hidden, steps, seed, forget_bias=None):
    """The course's recipe, on PyTorch's global generator: a float64 cell and x[T, 1, H]."""
    with torch.random.fork_rng(), torch.no_grad():
        torch.manual_seed(seed)
        cell = CELLS[kind](hidden, hidden)
        x = torch.stack([torch.randn(1, hidden) for _ in range(steps)])
        if forget_bias is not None:
            cell.bias_ih[hidden : 2 * hidden] = cell.bias_hh[hidden : 2 * hidden] = forget_bias / 2
    return cell.double(), x.double()


@pytest.mark.parametrize(("cell", "bias"), TABLE)
def test_the_table(cell, bias):
    for steps, figure in zip((5, 10, 20, 40, 80, 1000), TABLE[cell, bias].split(), strict=True):
        log10 = rnnviz.run("flow", cell=cell, forget_bias=bias, steps=steps).log10_input_gradient[0]
        assert figure in (".", printed_as(log10 if steps == 1000 else 10**log10, figure))


@pytest.mark.parametrize(
    ("cell", "bias", "figure"), [("rnn", None, "4.102"), ("lstm", None, "1.449"), ("lstm", 2, "6.773")]
)
def test_the_figures_with_the_loss_on_all_states(cell, bias, figure):
    assert printed_as(10 ** first_input(cell=cell, forget_bias=bias, loss="all")[0], figure) == figure


@pytest.mark.parametrize("loss", ["last", "all"])
@pytest.mark.parametrize(("cell", "bias"), [*TABLE, ("lstm", 0), ("lstm1997", None)])
@quick
@given(hidden=st.sampled_from([1, 3, 16, 20, 32]), steps=st.integers(1, 25), seed=st.integers(0, 4_000_000_000))
def test_the_whole_curve_matches_float64_autograd(cell, bias, loss, hidden, steps, seed):
    network, x = pytorchs_own(cell.removesuffix("1997"), hidden, steps, seed, 100 if cell == "lstm1997" else bias)
    expected = np.linalg.norm(input_gradient(network, x.numpy(), every_step=loss == "all"), axis=(1, 2))
    result = rnnviz.run("flow", cell=cell, forget_bias=bias, loss=loss, hidden=hidden, steps=steps, seed=seed)
    np.testing.assert_allclose(result.log10_input_gradient, np.log10(expected), atol=1e-8)


@pytest.mark.parametrize("kind", ["lstm", "gru"])
@torch.no_grad()
def test_the_cell_path_the_mean_gate_and_the_fit_are_what_they_say(kind):
    cell, x = pytorchs_own(kind, 5, 12, seed=3)
    h, _ = unroll(cell, x)
    before = torch.cat([torch.zeros_like(h[:1]), h[:-1]])
    forget = (x @ cell.weight_ih.T + cell.bias_ih + before @ cell.weight_hh.T + cell.bias_hh)[:, 0, 5:10].sigmoid()
    result = rnnviz.run("flow", cell=kind, hidden=5, steps=12, seed=3)
    path = [forget[t + 1 :].prod(dim=0).square().mean().sqrt() for t in range(12)]
    np.testing.assert_allclose(10**result.log10_cell_path, path)
    assert result.mean_forget_gate == pytest.approx(forget.mean().item())
    assert result.decay_per_step == pytest.approx(10 ** -np.polyfit(range(12), result.log10_input_gradient, 1)[0])


@pytest.mark.parametrize("hidden", [3, 20, 32])
def test_weights_and_earlier_inputs_stay_put_as_the_sequence_grows(hidden):
    (short_tensors, short), (long_tensors, long) = (untrained.draw("lstm", hidden, steps, 0) for steps in (3, 50))
    np.testing.assert_equal((short_tensors, short), (long_tensors, long[:3]))


@pytest.mark.parametrize("loss", ["last", "all"])
def test_the_first_input_against_length_agrees_with_single_runs(loss):
    table = flow.first_input(flow.Settings(loss=loss, seeds=2), (1, 7, 30)).run()
    np.testing.assert_allclose(table.T, [first_input(loss=loss, seeds=2, steps=steps) for steps in (1, 7, 30)])


def test_the_page_gives_its_forget_bias_to_one_extra_lstm():
    lines = flow.comparison(flow.ComparisonSettings(cell="gru", steps=5)).run()
    first = {name: f"{10 ** line.log10_input_gradient[0]:.2e}" for name, line in lines.items()}
    assert first == {"rnn": "9.51e-02", "gru": "1.32e-01", "lstm": "1.13e-01", "biased": "4.62e-01"}


def test_one_step_has_a_gradient_and_no_decay():
    result = rnnviz.run("flow", steps=1)
    assert np.isfinite(result.log10_input_gradient).tolist() == [True]
    assert np.isnan(result.decay_per_step)


@pytest.mark.parametrize("cell", ["rnn", "gru", "lstm", "lstm1997"])
def test_ten_thousand_steps_stay_finite(cell):
    assert np.isfinite(rnnviz.run("flow", cell=cell, steps=10_000).log10_input_gradient).all()


@pytest.mark.parametrize("seed", range(10))
def test_the_rules_of_thumb(seed):
    rnn, lstm = rnnviz.run("flow", cell="rnn", seed=seed), rnnviz.run("flow", seed=seed)
    assert 10 * np.log10(rnn.decay_per_step) == pytest.approx(-3.5, abs=0.7)
    assert lstm.decay_per_step == pytest.approx(0.6, abs=0.05)
    assert lstm.mean_forget_gate == pytest.approx(0.5, abs=0.03)
    for result in (rnn, lstm):  # a straight line
        assert np.corrcoef(range(80), result.log10_input_gradient)[0, 1] > 0.99


def test_the_order_of_the_cells_is_not_luck():
    lines = [{"forget_bias": -1}, {"cell": "rnn"}, {}, {"forget_bias": 2}]
    closed, rnn, drawn, opened = (first_input(seeds=20, **line) for line in lines)
    assert (closed < rnn).sum() >= 18
    assert (rnn < drawn).all() and drawn.max() < -14 and opened.min() > -4


def test_a_bias_of_three_loses_a_few_decades_in_a_thousand_steps_not_hundreds():
    assert -10 < np.median(first_input(forget_bias=3, steps=1000, seeds=10)) < -2


@pytest.mark.parametrize("cell", CELLS)
def test_with_every_state_in_the_loss_no_input_is_left_without_gradient(cell):
    assert rnnviz.run("flow", cell=cell, loss="all", seeds=10).log10_input_gradient_by_seed.min() > -1


def test_the_1997_cell_loses_nothing_along_its_cell_state():
    result = rnnviz.run("flow", cell="lstm1997", seeds=10)
    assert result.mean_forget_gate == 1 and not result.log10_cell_path.any()
    assert result.log10_input_gradient_by_seed[:, 0].min() > -1.5
