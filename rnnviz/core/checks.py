"""One row of `rnnviz reproduce`: an expected figure beside the computed one."""

from dataclasses import dataclass

SEEDS = 20  # training is chaotic, so a median over seeds is held to a band, and no run to its digits


@dataclass(frozen=True)
class Check:
    what: str
    expected: str
    computed: str
    passed: bool


def same_digits(what: str, expected: str, value: float) -> Check:
    mantissa, exponent, _ = expected.partition("e")
    computed = f"{value:.{len(mantissa.partition('.')[2])}{exponent or 'f'}}"
    return Check(what, expected, computed, computed == expected)


def in_band(what: str, band: tuple[float, float], value: float) -> Check:
    return Check(what, f"{band[0]:g} to {band[1]:g}", f"{value:.4g}", bool(band[0] <= value <= band[1]))
