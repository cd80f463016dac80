import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rnnviz.core.notation import exact, readable
from rnnviz.core.typed_matrix import matrix
from rnnviz.core.typed_numbers import read_number
from rnnviz.lessons.clipping import experiment as clipping
from rnnviz.lessons.ctc.examples import read_probs
from rnnviz.lessons.scalar import experiment as scalar
from tests.every_lesson import board_of

quick = settings(max_examples=200, derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize(
    ("typed", "value"),
    {
        "0.03125": 0.03125, "0,03125": 0.03125, " ,5 ": 0.5, "3.1e-2": 0.031, "3,1E−2": 0.031, "1/32": 0.03125,
        "1 / 32": 0.03125, "−0.4": -0.4, "- 0,4": -0.4, "3.1×10⁻²": 0.031, "3.1 x 10^-2": 0.031, "2*10**(-3)": 0.002,
        "10^-12": 1e-12, "-10⁻¹²": -1e-12, "37.5 %": 0.375, "½": 0.5, "= 7": 7, "≈0.3": 0.3, "12 500": 12500,
        "1,048,576": 1048576, "3,325.26": 3325.26, "0,125": 0.125, "3.325": 3.325, "１２": 12,
        "1.234,5": 1234.5, "1.000.000": 1e6, "1_000": 1000, "1.000": 1, "5.": 5, "0.5\n": 0.5,
    }.items(),
)  # fmt: skip
def test_a_number_is_read_as_students_type_it(typed, value):
    assert read_number(typed) == pytest.approx(value, rel=1e-12)


@pytest.mark.parametrize(
    "typed", ["", "half", "nan", "inf", "1e999", "1/0", "0.5^5", "2³", "1½", "1 2", "1.2.3", "1_0", "0x10", "9" * 101]
)
def test_anything_else_gets_a_hint(typed):
    with pytest.raises(ValueError, match="Type one number"):
        read_number(typed)


def test_a_comma_before_three_digits_is_ambiguous_unless_a_count_is_asked_for():
    with pytest.raises(ValueError, match="Type 3325 or 3.325"):
        read_number("3,325")
    assert read_number("3,325", whole=True) == read_number("3.325", whole=True) == 3325


@quick
@given(st.text(max_size=12) | st.text("0123456789.,e-+/^x ⁻²%", max_size=12))
def test_any_text_gives_a_finite_number_or_a_hint(typed):
    try:
        assert abs(read_number(typed)) < float("inf")
    except ValueError as hint:
        assert "Type " in str(hint)


@quick
@given(st.floats(allow_nan=False, allow_infinity=False), st.sampled_from(".,"))
def test_any_float_is_read_back_exactly_with_either_point_or_is_asked_about(value, point):
    try:
        assert read_number(repr(value).replace(".", point)) == value
    except ValueError as question:
        assert point == "," and "two ways" in str(question) and len(repr(value).partition(".")[2]) == 3


@quick
@given(st.integers(-(10**12), 10**12), st.sampled_from([",", " ", "'", "_", "\u202f", ""]))
def test_a_count_is_read_however_its_thousands_are_grouped(count, mark):
    assert read_number(f"{count:,}".replace(",", mark), whole=True) == read_number(exact(count), whole=True) == count


@quick
@given(st.floats(1e-300, 999) | st.floats(1e5, 1e300))
def test_what_a_page_prints_can_be_typed_back(value):
    assert read_number(readable(-value, 4)) == pytest.approx(-value, rel=5.1e-4)


def test_settings_are_read_as_meant_or_asked_about():
    read = scalar.Settings.checked({"steps": "1,000", "w": "0,5", "noise": "1/4", "skip": "2.500", "seed": "1e3"})
    assert read == scalar.Settings(steps=1000, w=0.5, noise=0.25, skip=2500, seed=1000)
    with pytest.raises(ValueError, match="For clip, 1,000 can be read in two ways. Type 1000 or 1"):
        clipping.Settings.checked({"clip": "1,000"})
    with pytest.raises(ValueError, match="For steps, 1.000 can be read in two ways. Type 1000 or 1"):
        scalar.Settings.checked({"steps": "1.000"})


def test_decimal_commas_in_a_table_are_read_as_meant_or_asked_about():
    assert read_probs("0,6 0,4; 0,6 0,4").tolist() == [[0.6, 0.4]] * 2
    assert "Type 0.5 for one number, or 0 5 for two" in board_of("attention", q="0,5")["panels"][0]["html"]
    assert matrix("Q", "1,0,2; 0,-1,1,").tolist() == [[1, 0, 2], [0, -1, 1]]


@quick
@given(
    st.lists(st.tuples(*[st.integers(-9900, 9900).map(lambda each: each / 100)] * 4), min_size=1, max_size=6),
    st.integers(1, 4),
    st.sampled_from([(".", " "), (".", ", "), (".", ","), (".", " , "), (",", " "), (",", ", ")]),
    st.booleans(),
)  # fmt: skip
def test_a_table_is_never_read_as_another(rows, columns, marks, whole):
    table, (point, gap) = np.round(rows, 0 if whole else 2)[:, :columns], marks
    typed = "; ".join(gap.join(f"{value:g}".replace(".", point) for value in row) for row in table)
    try:
        np.testing.assert_array_equal(matrix("Q", typed), table)
    except ValueError as question:
        assert "two ways" in str(question)
        assert gap == "," or (point == "," and (columns == 1 or gap == ", "))
