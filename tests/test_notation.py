from math import inf, log10, nan

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rnnviz.notation import counted, exact, from_log10, readable, scientific


@settings(derandomize=True, deadline=None, database=None)
@given(st.integers(1000, 9999), st.integers(-300, 300))
def test_scientific_prints_as_python_does(digits, exponent):
    value = float(f"{digits}e{exponent}")
    assert scientific(log10(value)) == f"{value:.3e}"


@pytest.mark.parametrize(
    ("power", "program", "book"),
    [
        (5 * log10(0.5), "3.125e-02", "0.03125"),
        (19 * log10(0.5), "1.907e-06", "1.907×10⁻⁶"),
        (20 * log10(1.5), "3.325e+03", "3,325"),
        (log10(99_999), "1.000e+05", "1.000×10⁵"),
        (-1e-17, "1.000e+00", "1"),
        (1000 * log10(0.4), "1.148e-398", "1.148×10⁻³⁹⁸"),
        (1000 * log10(3), "1.322e+477", "1.322×10⁴⁷⁷"),
        (-inf, "0", "0"),
        (inf, "inf", "∞"),
        (nan, "nan", "–"),
    ],
)
def test_a_logarithm_as_a_program_and_a_book_print_it(power, program, book):
    assert (scientific(power), from_log10(power)) == (program, book)


@pytest.mark.parametrize(
    ("value", "text"), [(0, "0"), (-0.12345, "−0.123"), (7806, "7,810"), (3.8e5, "3.80×10⁵"), (-inf, "−∞"), (nan, "–")]
)
def test_readable(value, text):
    assert readable(value) == text


def test_a_setting_is_not_rounded():
    assert [exact(value) for value in (-0.123456789, 1000.0, 0.1 + 0.2)] == ["−0.123456789", "1,000", "0.3"]


def test_counted():
    assert [counted(count, "step") for count in (0, 1, 1000)] == ["0 steps", "1 step", "1,000 steps"]
