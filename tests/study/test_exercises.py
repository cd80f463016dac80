"""The explanations, against their charts and against figures that were measured with plain PyTorch."""

import re

import pytest

from rnnviz.study.exercises import EXERCISES
from tests.every_lesson import assembled, board_of, charts_of
from tests.lessons.charts import floats
from tests.lessons.sentences import exactly, figures_in, on_board


def outcome(name):
    right, explanation = assembled(EXERCISES[name].outcome())
    return EXERCISES[name].choices[right], re.findall("<b>(.*?)</b>", explanation)


@pytest.mark.parametrize(
    ("name", "right", "figures"),
    [
        ("tanh", "Far less than 1", ["0.8302", "0.2955", "0.001199"]),
        ("gru", "The default LSTM", ["1.37×10⁻¹⁷", "5.27×10⁻¹⁸"]),
        ("bias", "bias +3, default LSTM, RNN, bias −1", ["0.335", "5.27×10⁻¹⁸", "5.47×10⁻²⁹", "9.79×10⁻³⁴"]),
        ("loss", "Plenty, even in the RNN", ["4.1", "1.45", "6.77"]),
        ("blanks", "“a”", ["0.36", "0.64"]),  # 0.6², and all the rest
    ],
)
def test_an_exact_exercise_gives_every_digit(name, right, figures):
    assert outcome(name) == (right, figures)


def test_figures_from_other_settings_than_the_charts_give_every_digit_too():
    assert "5.98×10⁻⁹ and 1.64×10⁻⁹" in assembled(EXERCISES["gru"].outcome()).explanation
    assert "5.47×10⁻²⁹" in assembled(EXERCISES["loss"].outcome()).explanation


def test_at_lag_8_only_the_long_window_learns_and_only_at_a_lower_rate():
    right, explanation = assembled(EXERCISES["window"].outcome())
    long, short, _, long_slow, short_slow = map(float, re.findall(r"\d\.\d\d\b", explanation))
    assert EXERCISES["window"].choices[right] == "Neither"
    assert max(short, long, short_slow) < 0.33 and 0.7 < long_slow < 0.97


def test_an_unclipped_lstm_survives_and_learns_nothing():
    right, (loose, clipped) = outcome("lstm")
    assert right == "It survives, and learns next to nothing"
    charts = charts_of(board_of("clipping", cell="lstm"))
    ends = [charts[name]["data"][2]["y"][-1] for name in ("unclipped", "clipped")]  # the median, after its band's edges
    assert [float(loose), float(clipped)] == pytest.approx(ends, abs=0.051)
    assert float(loose) > 45 and float(clipped) < 20


def test_tanh_at_1_reads_its_figures_off_the_chart():
    curve = charts_of(board_of("scalar", w=1, activation="tanh"))["gradient"]["data"][0]["y"]
    assert list(map(float, outcome("tanh")[1])) == pytest.approx([10 ** curve[k] for k in (5, 20, 50)], rel=5e-4)


@pytest.mark.parametrize("name", sorted(EXERCISES.keys() - {"tanh", "lstm"}))
def test_every_bold_figure_of_an_explanation_is_on_its_board(name):
    link = EXERCISES[name].shown
    board = board_of(link.lesson, **link.query)
    values = on_board(board) | {(each.low + each.high) / 2 for each in figures_in(board["sentence"])}
    for chart in charts_of(board).values():
        for trace in chart["data"]:
            values |= exactly(floats(trace["y"]), "tickprefix" in chart["layout"]["yaxis"])
    figures = [figure for bold in outcome(name)[1] for figure in figures_in(bold)]
    assert figures and not [figure.text for figure in figures if not figure.is_among(values)]


@pytest.mark.parametrize(
    ("name", "right"),
    [
        ("eigenvalues", "Grow for a while"),
        ("race", "Only those whose forget gate starts open"),
        ("loud", "Fewer"),
        ("longer", "Hardly any"),
    ],
)
def test_a_further_exercise_comes_out_as_its_lesson_claims(name, right):
    """Each lesson's own tests hold the claim over seeds."""
    assert outcome(name)[0] == right
