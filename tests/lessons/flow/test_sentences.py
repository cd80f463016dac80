"""The computed sentences say what happened, also where it is not the usual story."""

import pytest

import rnnviz
from tests.lessons.reading import (
    each_seed,
    figures,
    opening,
    said,
    to_three_digits,
)


@each_seed
def test_the_opening_conclusion_holds_from_other_seeds(seed):
    said = figures(r"first of 80 inputs: RNN #; LSTM #; LSTM, bias 2 #", opening("flow", seed))
    lines = [{"cell": "rnn"}, {"cell": "lstm"}, {"cell": "lstm", "forget_bias": 2}]
    assert said == to_three_digits(
        [10 ** rnnviz.run("flow", seed=seed, **line).log10_input_gradient[0] for line in lines]
    )
    rnn, lstm, biased = said
    assert max(rnn, lstm) < 1e-12 and biased > 1e-4  # both vanish, and only the open gate lets a gradient through


@pytest.mark.parametrize("view", ["reach", "length"])
def test_flow_quotes_the_courses_row(view):
    assert "RNN 5.47×10⁻²⁹; LSTM 5.27×10⁻¹⁸; LSTM, bias 2 0.00312" in said("flow", view=view)
