import re

import pytest

from rnnviz.charts.equations import coloured, equation, typeset
from rnnviz.charts.theme import GATE_COLOURS
from rnnviz.core.notation import readable


@pytest.mark.parametrize(
    ("value", "latex"),
    [(5.47e-29, r"5.47 \times 10^{-29}"), (-0.5, "-0.5"), (3330, "3{,}330"), (float("inf"), r"\infty")],
)
def test_a_printed_number_is_typeset_as_its_latex_would_be(value, latex):
    assert typeset(f"x = {readable(value)}") == typeset(f"x = {latex}")


def test_a_symbol_takes_its_colour_in_the_pictures_and_passes_it_to_nothing_else():
    mathml = equation(coloured("f_t", "forget") + r"\odot c")
    inside = re.search(rf'(?i)<mrow style="color:{GATE_COLOURS["forget"]};">(.*?)</mrow>', mathml)[1]
    assert "<mi>f</mi>" in inside and "<mi>c</mi>" not in inside


def test_a_mistake_is_a_value_error_that_names_it():
    with pytest.raises(ValueError, match="nonsense"):
        typeset(r"\nonsense")
