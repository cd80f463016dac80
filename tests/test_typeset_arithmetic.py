"""The check of printed arithmetic reads typeset equations, and notices wrong ones."""

import pytest

from rnnviz.charts.equations import equation
from tests.arithmetic import checked


@pytest.mark.parametrize(
    ("left", "right", "wrong"),
    [
        (r"0.1 \times \min(5,\ 2)", "0.2", "0.5"),
        (r"\frac{\max(0, 8 - 4)}{8}", r"50\%", r"60\%"),
        (r"\operatorname{softmax}(1, −∞, 1)", r"\textcolor{blue}{(0.5, 0, 0.5)}", "(0.5, 0.5, 0)"),
        (r"2 \cdot 2,048^2", "8,388,608", "8,388,908"),
        (r"\frac{1 + 3}{\sqrt{2}}", "2.83", "2.84"),
        (r"(−0.5)^{21}", "−4.77×10⁻⁷", "−4.77×10⁻⁸"),
        (r"\tanh\left(0.5 \cdot 2\right) + \ln 2 - \log_2 4", "−0.545", "0.545"),
        (r"\binom{4}{2}", "6", "2"),
    ],
)
def test_a_typeset_equation_is_worked_out(left, right, wrong):
    assert checked(equation("x_1", f"= {left}", f"= {right}", caption="1 = 2")) == 1
    with pytest.raises(AssertionError):
        checked(equation(f"{left} = {wrong}"))
