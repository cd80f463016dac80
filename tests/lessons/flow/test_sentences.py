"""The computed sentences say what happened, also where it is not the usual story."""

import re

import pytest

import rnnviz
from tests.lessons.reading import (
    each_seed,
    figures,
    opening,
    said,
)


@each_seed
def test_the_opening_conclusion_holds_from_other_seeds(seed):
    said = figures(r"RNN's gradient has vanished \(#\).* bias 2, it is usable \(#\)", opening("flow", seed))
    lines = [{"cell": "rnn"}, {"cell": "lstm", "forget_bias": 2}]
    computed = [10 ** rnnviz.run("flow", seed=seed, **line).log10_input_gradient[0] for line in lines]
    assert said == pytest.approx(computed, rel=0.05, abs=0)


@pytest.mark.parametrize("view", ["reach", "length", "verdict"])
def test_each_view_gives_the_same_verdict(view):
    assert re.search(r"vanished \(5.5×10⁻²⁹\).*usable \(0.0031\)", said("flow", view=view))
    assert "default LSTM, it has vanished (5.3×10⁻¹⁸)" in said("flow", view=view, forget_bias="none")


def test_the_fold_has_the_handouts_table_beside_the_computed_one():
    pairs = re.findall(r"(\S{8}) \((\S{8})\)", said("flow", "worked", view="length"))
    assert len(pairs) == 15 and all(computed == printed for computed, printed in pairs)
