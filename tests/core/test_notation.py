from math import inf, log10, nan

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rnnviz.core.notation import (
    against_one,
    counted,
    digits_apart,
    digits_for,
    exact,
    fixed,
    from_log10,
    percent,
    readable,
    scientific,
    value_of,
)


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


quick = settings(derandomize=True, deadline=None, database=None)
finite = st.floats(-1e300, 1e300)


@quick
@given(finite, st.integers(1, 15))
def test_a_printed_value_keeps_its_sign_and_is_within_half_a_unit(value, digits):
    printed = value_of(readable(value, digits))
    assert np.sign(printed) == np.sign(value)
    assert abs(printed - value) <= abs(value) * 0.5001 * 10.0 ** (1 - digits) * 1.05 + 5e-324


@quick
@given(st.integers(-99_999, 99_999).filter(bool), st.integers(-30, 30), st.integers(1, 6))
def test_a_value_and_its_logarithm_print_alike(whole, exponent, digits):
    value = float(f"{whole}e{exponent}")
    assert from_log10(log10(abs(value)), digits, negative=value < 0) == readable(value, digits)


def test_a_half_rounds_as_it_does_by_hand():
    printed = readable(0.125, 2), fixed(12.5, 0), fixed(-2.675), fixed(-0.001), percent(0.125)
    assert printed == ("0.13", "13", "−2.68", "0.00", "13%")


@quick
@given(st.just(1) | st.floats(0, 1 - 1e-11) | st.floats(0.999, 1 - 1e-11) | st.floats(0, 0.001), st.integers(0, 3))
def test_only_all_is_100_percent_and_only_none_is_0(share, places):
    *side, number = percent(share, places).removesuffix("%").split()
    assert (float(number) == 100, float(number) == 0) == (share == 1, share == 0)
    assert abs(float(number) - 100 * share) <= 0.51 * 10.0**-places or (side and places >= 2)


def test_a_near_miss_says_how_near():
    shares = 0.996, 0.9996, 1 - 1e-9, 0.004, 1e-9, 1, nan
    assert [percent(share) for share in shares] == [
        "99.6%",
        "99.96%",
        "over 99.99%",
        "0.4%",
        "under 0.01%",
        "100%",
        "–",
    ]


@quick
@given(st.floats(0.6, 1.6), st.integers(1, 999))
def test_a_printed_base_gives_the_printed_power(base, power):
    printed = readable(base, digits_for(lambda base: base**power, base))
    assert readable(float(printed) ** power) == readable(base**power)


@quick
@given(st.lists(st.floats(-99, 99), min_size=1, max_size=6))
def test_printed_terms_add_up_to_the_printed_sum_at_the_fewest_places(terms):
    def works(places):
        return fixed(np.sum([round_by_hand(term, places) for term in terms])) == fixed(np.sum(terms))

    def round_by_hand(term, places):
        return float(fixed(term, places).replace("−", "-"))

    places = digits_for(np.sum, terms, result=fixed, operand=fixed, least=2)
    assert works(places)
    assert not any(works(fewer) for fewer in range(2, places))


def test_a_floats_own_error_changes_nothing():
    assert (readable(1.15 * 3, 2), percent(sum([0.1] * 10)), percent(0.1 * 3 / 0.3)) == ("3.5", "100%", "100%")


def test_values_that_are_compared_get_the_digits_that_tell_them_apart():
    assert [digits_apart(0.36, other) for other in (0.64, 0.36004, 0.6 * 0.6)] == [3, 5, 3]
    assert [against_one(factor) for factor in (0.9997, -1.0004, 1, 0.51234)] == ["0.9997", "−1.0004", "1", "0.512"]
