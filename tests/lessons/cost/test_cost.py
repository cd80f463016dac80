"""Each formula is held to a count made on the real layer."""

import re
import time
from functools import cache
from unittest.mock import patch

import numpy as np
import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

import rnnviz
from rnnviz.lessons.cost import experiment as cost
from rnnviz.lessons.cost import timings
from rnnviz.lessons.cost.experiment import DESIGNS, FORMULAS, Settings, price
from rnnviz.lessons.cost.layers import LAYERS
from rnnviz.lessons.cost.panels import short, size
from rnnviz.models import scans
from rnnviz.training.torch_tools import seeded
from tests.every_lesson import board_of, charts_of

BRIEF = {"steps": 32, "hidden": 8}
each_design = pytest.mark.parametrize("design", DESIGNS)
each_size = pytest.mark.parametrize(("steps", "width"), [(21, 6), (40, 3)])


def layer_and_input(design, steps, width):
    """In float64, where PyTorch's LSTM is made of operations that can be counted."""
    with seeded(0):
        return LAYERS[design](width).double(), torch.randn(steps, width).double().requires_grad_()


def multiply_adds(work):
    with FlopCounterMode(display=False) as counter:
        work()
    return counter.get_total_flops() / 2


@each_design
@each_size
def test_operations_match_pytorchs_flop_counter(design, steps, width):
    layer, x = layer_and_input(design, steps, width)
    expected, outputs = price("operations", steps, width)[design], []
    assert multiply_adds(lambda: outputs.append(layer(x))) == expected
    assert multiply_adds(outputs[0].sum().backward) == pytest.approx(2 * expected, rel=0.02)  # none goes to h_0


@each_design
@each_size
def test_activations_match_what_autograd_keeps(design, steps, width):
    def kept(steps):
        layer, x = layer_and_input(design, steps, width)
        saved = []
        with torch.autograd.graph.saved_tensors_hooks(lambda tensor: saved.append(tensor.detach()), lambda _: None):
            layer(x)
        storages = {tensor.untyped_storage().data_ptr(): tensor.untyped_storage().nbytes() / 8 for tensor in saved}
        return sum(storages.values()) - sum(weights.numel() for weights in layer.parameters())

    assert 0 <= kept(steps) - price("activations", steps, width)[design] <= 2 * width  # the first state, or padding


@each_design
@each_size
def test_generating_matches_the_counter_and_the_real_state(design, steps, width):
    layer, x = layer_and_input(design, steps, width)
    state = x.new_zeros(layer.rows, width)
    for token in x[:-1, None]:
        _, state = layer.step(token, state)
    assert multiply_adds(lambda: layer.step(x[-1:], state)) == price("token_operations", steps, width)[design]
    carried, weights = layer.step(x[-1:], state)[1].numel(), sum(each.numel() for each in layer.parameters())
    assert (carried, carried + weights) == (
        price("state", steps, width)[design],
        price("footprint", steps, width)[design],
    )


@each_design
def test_the_state_is_all_that_generating_needs(design):
    layer, x = layer_and_input(design, 21, 6)
    state = x.new_zeros(layer.rows, 6)
    for token, expected in zip(x[:, None], layer(x), strict=True):
        output, state = layer.step(token, state)
        torch.testing.assert_close(output[0], expected, rtol=0, atol=1e-12)


@each_design
def test_serial_steps_grow_as_the_longest_chain_of_operations(design):
    @cache
    def chain(node):
        return 0 if node is None else 1 + max((chain(earlier) for earlier, _ in node.next_functions), default=0)

    def longest(steps):
        layer, x = layer_and_input(design, steps, 4)
        with patch.object(scans, "merges", wraps=scans.merges) as levels:  # to autograd the whole tree is one node
            return chain(layer(x).grad_fn) + levels.call_count

    lengths = np.array([3, 8, 9, 21])
    counted, formula = np.diff([longest(int(steps)) for steps in lengths]), price("serial_steps", lengths, 4)[design]
    operations_in_a_step = {"rnn": 3, "lstm": 8}.get(design, 1)
    np.testing.assert_array_equal(counted, operations_in_a_step * np.diff(formula))


def test_each_formula_reads_as_it_computes():
    for formula in (each for by_design in FORMULAS.values() for each in by_design.values()):
        source = formula.text.replace("⌈log₂ T⌉", "5").replace("T²", "TT").replace("d²", "dd")
        terms = [np.prod([{"T": 21, "d": 6}.get(sign) or int(sign) for sign in term]) for term in source.split(" + ")]
        assert formula.value(21, 6) == sum(terms), formula.text


@pytest.mark.parametrize("width", [8, 128, 4096])
def test_the_crossover_is_where_attention_overtakes_the_lstm(width):
    lengths = np.arange(1, 10_000)
    for measure, later in ("operations", 0), ("token_operations", 0), ("footprint", 1):
        prices = price(measure, lengths, width)
        assert lengths[prices["attention"] <= prices["lstm"]].max() == cost.crossover(width) + later


def test_by_default_nothing_is_timed():
    with patch.object(timings, "thread_time", side_effect=AssertionError):
        result = rnnviz.run("cost", steps=100)
        assert "Nothing is timed" in board_of("cost", view="timed")["sentence"]
    assert result.lengths[-2:].tolist() == [64, 100] and result.state["attention"][-1] == 2 * 100 * 128
    assert np.isnan(list(result.training_seconds.values())).all()


def test_timings_come_from_the_clock_and_are_bounded():
    with patch.object(timings, "thread_time", side_effect=np.arange(0, 1000, 0.25)):
        result = rnnviz.run("cost", timings="measure", **BRIEF)
    for seconds in *result.training_seconds.values(), *result.token_seconds.values():
        np.testing.assert_array_equal(seconds, [np.nan] * 3 + [0.25, np.nan, 0.25])
    assert cost.timed_sizes(Settings(steps=2**18, hidden=4096)) == ([8, 32, 128, 512, 2048], 256)


def test_the_sentences_carry_the_counts():
    def bold(**query):
        return re.findall(r"<b>(\d.*?)</b>", board_of("cost", **query)["sentence"])

    assert bold() == ["2,048 serial steps", "4.5 times"]
    assert bold(view="operations") == ["4.5 times", "256"]
    assert bold(view="generating") == bold(view="cache") == ["2.1 MB", "1.02 kB"]
    assert [bold(view="parallel", steps=steps) for steps in (8, 16)] == [
        ["8 serial steps", "64"],
        ["16 serial steps", "256"],
    ]
    assert "fills 1 MB in <b>9.8 s</b>" in board_of("cost", view="jobs")["panels"][2]["html"]


@pytest.mark.parametrize("steps", [8, 16])
def test_the_real_layer_makes_a_score_for_every_pair_of_tokens(steps):
    layer, x = layer_and_input("attention", steps, 3)
    shapes = []
    with torch.autograd.graph.saved_tensors_hooks(lambda tensor: shapes.append(tensor.shape[-2:]), lambda _: None):
        layer(x)
    assert (steps, steps) in shapes


def test_memory_is_drawn_and_written_in_bytes():
    marks = {trace["name"]: trace for trace in charts_of(board_of("cost", view="generating"))["state"]["data"]}
    assert 10 ** marks["attention, at T"]["y"][0] == pytest.approx(4 * 2 * 2048 * 128)
    assert [size(numbers) for numbers in (8, 250, 249_999, 2**33)] == ["32 B", "1 kB", "1 MB", "34.4 GB"]
    assert [short(count) for count in (0, 2048, 262_144, 5.8e14)] == ["0", "2,048", "262k", "5.80×10¹⁴"]


def test_a_reading_is_right_on_a_clock_with_coarse_ticks():
    calls = []
    with patch.object(timings, "thread_time", lambda: (len(calls) + 5) // 16 * 0.016):  # each call takes 1 ms
        assert timings.processor_seconds(lambda: calls.append(1), 3) == pytest.approx(0.001)


def test_time_spent_waiting_for_the_core_is_not_counted():
    def work_and_wait():
        sum(range(300_000))
        time.sleep(0.2)

    assert 0 < timings.processor_seconds(work_and_wait, 1) < 0.1


def test_timings_at_another_width_than_was_asked_for_say_so():
    with patch.object(timings, "seconds", return_value=(1.0, 1.0)):
        wide, narrow = (board_of("cost", view="timed", timings="measure", hidden=d, seed=77) for d in (4096, 256))
        assert rnnviz.run("cost", timings="measure", hidden=4096).columns()["timed_hidden"][0] == 256
    assert "d = 256" in wide["sentence"] and "not 4,096" in wide["sentence"] and "256" not in narrow["sentence"]
    assert all("d = 256" in chart["title"] for chart in charts_of(wide).values())
