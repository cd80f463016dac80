"""Numbers as text, including those that exist only as a logarithm. A half rounds away from zero, as it does by hand."""

import math
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal
from itertools import count
from typing import Any

import numpy as np

SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
ALL_DIGITS = 15  # that a float is sure of
NOT_FINITE = {"inf": "∞", "-inf": "−∞", "nan": "–"}


def _decimal(value: float, digits: int = ALL_DIGITS) -> Decimal:
    """The value as a Decimal without the float's own error, so that 1.05 × 1.05 is 1.1025, and rounds as that does."""
    return Decimal(f"{float(value):.{digits}g}")


def _to_digits(number: Decimal, digits: int) -> Decimal:
    return Context(prec=digits, rounding=ROUND_HALF_UP).plus(number)


def _to_places(number: Decimal, places: int) -> Decimal:
    return number.quantize(Decimal(1).scaleb(-places), context=Context(prec=400, rounding=ROUND_HALF_UP))


def _mantissa_and_exponent(log10: float, digits: int) -> tuple[Decimal, int]:
    mantissa = _to_digits(_decimal(10 ** (log10 % 1), 12), digits)
    carry = mantissa.adjusted()  # 9.9996 rounds up to the next power
    return mantissa.scaleb(-carry), math.floor(log10) + carry


def _as_in_a_book(mantissa: Decimal, exponent: int, digits: int) -> str:
    if -3 <= exponent < 5:
        return f"{mantissa.scaleb(exponent).normalize():,f}".replace("-", "−")
    return f"{mantissa:.{digits - 1}f}×10{superscript(exponent)}".replace("-", "−")


def superscript(number: int) -> str:
    return str(number).translate(SUPERSCRIPTS)


def scientific(log10: float, digits: int = 4, *, negative: bool = False) -> str:
    """10^log10 as a program prints it, such as 1.907e-06."""
    sign = "-" * bool(negative and log10 > -math.inf)
    if not math.isfinite(log10):
        return f"{sign}{10**log10:g}"
    mantissa, exponent = _mantissa_and_exponent(log10, digits)
    return f"{sign}{mantissa:.{digits - 1}f}e{exponent:+03d}"


def from_log10(log10: float, digits: int = 4, *, negative: bool = False) -> str:
    """10^log10 as a book prints it: 0.03125, or 1.907×10⁻⁶. A logarithm has no sign, so `negative` gives it."""
    if not math.isfinite(log10):
        return readable(-(10**log10) if negative else 10**log10)
    mantissa, exponent = _mantissa_and_exponent(log10, digits)
    return _as_in_a_book(-mantissa if negative else mantissa, exponent, digits)


def readable(value: float, digits: int = 3) -> str:
    """A value to so many significant digits, as a book prints it."""
    if not math.isfinite(value):
        return NOT_FINITE[str(float(value))]
    if not value:
        return "0"
    number = _to_digits(_decimal(value), digits)
    return _as_in_a_book(number.scaleb(-number.adjusted()), number.adjusted(), digits)


def fixed(value: float, places: int = 2) -> str:
    """A value to so many decimal places, for numbers that are added or stand in a table. Zero has no sign."""
    if not math.isfinite(value):
        return readable(value)
    return f"{_to_places(_decimal(value), places):z,f}".replace("-", "−")


def percent(share: float, places: int = 0) -> str:
    """A share of 1 as a percentage. Only all is 100% and only none is 0%: a near miss gets up to two decimal places."""
    if not math.isfinite(share):
        return readable(share)
    true = _decimal(share, 12) * 100  # shares that add up to 1 can miss it in the last bits
    for shown_places in range(places, max(places, 2) + 1):
        shown = _to_places(true, shown_places)
        if shown == true or shown not in (0, 100):
            return f"{shown:z,f}%".replace("-", "−")
    step = Decimal(1).scaleb(-shown_places)
    side, bound = ("over", shown - step) if true < shown else ("under", shown + step)
    return f"{side} {bound:f}%".replace("-", "−")


def exact(value: float) -> str:
    """A setting's value, with nothing rounded away."""
    return f"{value:,.15g}".replace("-", "−")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def digits_for(
    formula: Callable[..., Any],
    *operands: Any,
    result: Callable[[float], str] = readable,
    operand: Callable[[float, int], str] = readable,
    least: int = 3,
) -> int:
    """The fewest digits at which the printed operands, put through `formula`, give the printed result.

    `operand(value, digits)` prints an operand: `readable`, or `fixed` for decimal places. `result` prints the result.
    Operands and the result may be arrays. 1.002⁹⁹⁹ is not 7.78, and this finds that 1.002056⁹⁹⁹ is.
    """

    def printed_result(*values: Any) -> list[str]:
        with np.errstate(all="ignore"):
            return [result(value) for value in np.ravel(formula(*values))]

    def as_printed(values: Any, digits: int) -> Any:
        numbers = [value_of(operand(value, digits)) for value in np.ravel(values)]
        return np.reshape(numbers, np.shape(values))[()]

    wanted = printed_result(*(np.asarray(values, dtype=float)[()] for values in operands))
    for digits in range(least, ALL_DIGITS):
        if printed_result(*(as_printed(values, digits) for values in operands)) == wanted:
            return digits
    return ALL_DIGITS


def digits_apart(*values: float, least: int = 3) -> int:
    """The fewest digits at which values that differ are printed differently, for a sentence that compares them."""
    different = len({readable(value, 12) for value in values})
    return next(digits for digits in count(least) if len({readable(each, digits) for each in values}) >= different)


def against_one(factor: float, digits: int = 3) -> str:
    """A factor with digits enough to show which side of 1 its size is on: 0.9997 is not printed as 1."""
    return readable(factor, digits_apart(abs(factor), 1, least=digits))


_PLAIN = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹−", "-0123456789-", ",")


def value_of(printed: str) -> float:
    """The number that `readable`, `from_log10`, `fixed` or `exact` printed."""
    return float(printed.replace("×10", "e").replace("∞", "inf").replace("–", "nan").translate(_PLAIN))
