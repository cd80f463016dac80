"""The claims of the guide that test_flow.py does not hold, and the labels of the opening chart."""

import numpy as np
import pytest

import rnnviz
from rnnviz.lessons.flow.wording import verdict
from tests.every_lesson import board_of, charts_of
from tests.seeds import assert_usually


def verdicts(**given):
    return [verdict(size) for size in rnnviz.run("flow", seeds=10, **given).log10_input_gradient_by_seed[:, 0]]


@pytest.mark.parametrize(
    ("given", "word"),
    [
        ({"cell": "rnn"}, "vanished"),
        ({"cell": "gru"}, "vanished"),
        ({}, "vanished"),
        ({"forget_bias": 2}, "usable"),
        ({"forget_bias": 2, "steps": 1000}, "vanished"),
    ],
)
def test_the_verdict_is_the_same_on_every_seed(given, word):
    assert verdicts(**given) == [word] * 10


def test_a_higher_bias_is_usable_after_a_thousand_steps():
    assert verdicts(forget_bias=4, steps=1000).count("usable") >= 8


def test_an_rnn_keeps_less_than_half_and_an_lstm_a_little_more_than_its_forget_gate():
    def claim(seed):
        rnn, *lstms = (rnnviz.run("flow", seed=seed, **given) for given in ({"cell": "rnn"}, {}, {"forget_bias": 2}))
        above_gate = [each.decay_per_step - each.mean_forget_gate for each in lstms]
        return rnn.decay_per_step < 0.5 and min(above_gate) > 0 and max(above_gate) < 0.15

    assert_usually(claim)


def test_a_gradient_has_vanished_once_float32_loses_it_beside_1():
    assert [verdict(np.log10(size)) for size in (1e-6, 1e-8)] == ["usable", "vanished"]
    assert [np.float32(1) + np.float32(size) > 1 for size in (1e-6, 1e-8)] == [True, False]


@pytest.mark.parametrize("bias", [-3, -1, 0, 2, 6])
def test_each_curve_has_its_verdict_beside_it_in_the_order_of_the_curves(bias):
    chart = charts_of(board_of("flow", view="verdict", forget_bias=bias))["gradient"]
    ends = sorted(trace["y"][-1] for trace in chart["data"] if trace["y"][-1] > chart["layout"]["yaxis"]["range"][0])
    labels = sorted((note["y"], note["text"]) for note in chart["layout"]["annotations"] if "<br>" in note["text"])
    assert all(verdict(end) in text for end, (_, text) in zip(ends, labels, strict=True))
    assert np.diff([y for y, _ in labels]).min() > 0.19 * np.ptp(chart["layout"]["yaxis"]["range"])
