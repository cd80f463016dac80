"""The checks that every board has to pass can fail."""

import json

import numpy as np
import pytest

from rnnviz.charts.board import Chart, encode
from rnnviz.charts.marks import axis, frame, line, log_axis
from tests.arithmetic import checked
from tests.lessons.charts import bare_legend_entries, is_empty
from tests.lessons.sentences import exactly, figures_in, on_chart
from tests.lessons.worked import evaluated, sums_in

X = np.arange(30.0)


def chart_of(*curves, y=None):
    traces = [line(name, X, values, "black") | {"showlegend": True} for name, values in curves]
    return json.loads(encode(Chart("chart", "", "", traces, frame(axis("x", 0, 30), y or axis("y", 0, 30)))))


@pytest.mark.parametrize(
    ("values", "y"), [(X * np.nan, None), (X + 31, None), (-X - 1, None), (0 * X, log_axis("y", 1, 30))]
)
def test_a_curve_that_is_missing_or_off_the_axes_is_noticed(values, y):
    assert is_empty(chart_of(("lost", values), y=y))
    both = chart_of(("lost", values), ("seen", X), y=y)
    assert not is_empty(both) and bare_legend_entries(both) == ["lost"]


@pytest.mark.parametrize(
    ("printed", "right", "wrong"),
    [
        ("grows to <b>−7.594</b>", -7.59375, 7.59375),
        ("7.594", 7.5936, 7.5934),
        ("3.14×10⁻²²", 3.14e-22, 3.14e22),
        ("17%", 0.174, 0.176),
        ("over 99.99%", 0.99999, 0.9998),
        ("1,024 steps", 1024, 1),
        ("2.5 MB", 2.5e6, 2.5e3),
        ("h<sub>0</sub> of “7 cats” in float32 is 4", 4, 7),
    ],
)
def test_a_figure_stands_for_what_rounds_to_it(printed, right, wrong):
    (figure,) = figures_in(printed)
    assert figure.is_among(exactly([right])) and not figure.is_among(exactly([wrong]))


def test_only_the_landmarks_of_a_long_curve_count_as_on_the_chart():
    assert on_chart(chart_of(("valley", abs(X - 9) + 2))) == exactly([0, 29, 11, 2, 22])


def test_a_sum_with_too_few_digits_would_be_caught():
    ((written, result),) = sums_in("<p>LSTM, fitted: 1.002<sup>999</sup> = <b>7.78</b></p>")
    assert not next(figures_in(result)).is_among([evaluated(written)])


@pytest.mark.parametrize(
    "wrong",
    ["1.002<sup>999</sup> = 7.78", "softmax(16, 16) = (0.33, 0.67)", "So: 0.11 + 0.11 = <b>0.23</b>, and so on"],
)
def test_arithmetic_that_does_not_work_out_is_caught(wrong):
    with pytest.raises(AssertionError):
        checked(wrong)
