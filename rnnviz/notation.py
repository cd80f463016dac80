"""Numbers as text, including those that exist only as a logarithm."""

import math

SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def _mantissa_and_exponent(log10: float, digits: int) -> tuple[str, int]:
    mantissa, carry = f"{10 ** (log10 % 1):.{digits - 1}e}".split("e")  # 9.9996 rounds up to the next power
    return mantissa, math.floor(log10) + int(carry)


def scientific(log10: float, digits: int = 4) -> str:
    """10^log10 as a program prints it, such as 1.907e-06."""
    if not math.isfinite(log10):
        return f"{10**log10:g}"
    mantissa, exponent = _mantissa_and_exponent(log10, digits)
    return f"{mantissa}e{exponent:+03d}"


def superscript(number: int) -> str:
    return str(number).translate(SUPERSCRIPTS)


def from_log10(log10: float, digits: int = 4) -> str:
    """10^log10 as a book prints it: 0.03125, or 1.907×10⁻⁶."""
    if not math.isfinite(log10):
        return "0" if log10 < 0 else "∞" if log10 > 0 else "–"
    mantissa, exponent = _mantissa_and_exponent(log10, digits)
    if -3 <= exponent < 5:
        return f"{float(f'{mantissa}e{exponent}'):,g}"
    return f"{mantissa}×10{superscript(exponent)}"


def readable(value: float, digits: int = 3) -> str:
    return "−" * bool(value < 0) + from_log10(math.log10(abs(value)), digits) if value else "0"


def exact(value: float) -> str:
    """A setting's value, with nothing rounded away."""
    return f"{value:,.15g}".replace("-", "−")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
