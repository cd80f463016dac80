"""What a lesson's study.py is made of: exercises, and the self-check's questions with their marking."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any, NamedTuple

from rnnviz.core.notation import exact, fixed, from_log10, readable, value_of
from rnnviz.core.plan import Plan
from rnnviz.core.typed_numbers import read_number

TOLERANCE = 0.01
OFF_BY_ONE = "The exponent is off by one. Count the steps between the two states: each gives one factor."


@dataclass(frozen=True)
class Link:
    """The setting of a lesson that shows why."""

    lesson: str
    query: Mapping[str, Any] = field(default_factory=dict)


class Outcome(NamedTuple):
    right: int  # of the exercise's choices
    explanation: str  # HTML


@dataclass(frozen=True)
class Exercise:
    """Predict, run, read why. Which prediction is right is worked out from the run."""

    label: str
    question: str  # Markdown
    choices: Sequence[str]
    shown: Link  # the chart that answers it
    outcome: Callable[[], Plan[Outcome]]
    number: float = math.inf  # on the course's sheet; the others follow in the order of their lessons


def bold(log10: float, digits: int = 3) -> str:
    return f"<b>{from_log10(log10, digits)}</b>"


def _two_digit_roundings(value: float) -> set[float]:
    """A value exactly half-way has two: 0.125 is 0.13 by hand, and 0.12 in Python."""
    return {value_of(readable(value * nudge, 2)) for nudge in (1 - 1e-12, 1 + 1e-12)}


@dataclass(frozen=True)
class Question:
    text: str  # HTML, as are the other texts
    answer: float  # an int where a count is asked for
    working: str
    slips: Mapping[float, str]  # the answers that typical mistakes give, and what each mistake is
    link: Link

    @property
    def whole(self) -> bool:
        return isinstance(self.answer, int)

    @property
    def written(self) -> str:
        """The answer, to four digits. One of thousands keeps every digit, so that 2¹⁶ is not 65,540."""
        return fixed(self.answer, 0) if self.whole or abs(self.answer) >= 1000 else readable(self.answer, 4)

    def matches(self, given: float, wanted: float) -> bool:
        """A count has to be exact. Anything else may be 1% out, or rounded to two digits."""
        if self.whole:
            return given == wanted
        rounded = any(math.isclose(given, each) for each in _two_digit_roundings(wanted))
        return rounded or math.isclose(given, wanted, rel_tol=TOLERANCE)

    @property
    def fair(self) -> bool:
        """No slip comes near enough to be taken for the answer."""
        gap = 0 if self.whole else 0.1  # rounding to two digits moves each by under 5%
        return not any(math.isclose(slip, self.answer, rel_tol=gap) for slip in self.slips)

    def mark(self, typed: str) -> tuple[bool, str]:
        """Whether it is right, and if not, the mistake that it looks like. A ValueError holds a hint."""
        given = read_number(typed, self.whole)
        if self.matches(given, self.answer):
            return True, ""
        return False, next((why for slip, why in self.slips.items() if self.matches(given, slip)), "")


def random_weight(dice: Random) -> float:
    return dice.choice([0.25, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.9, 1.1, 1.2, 1.25, 1.5, 2.0])


def written_sum(*terms: float) -> str:
    """Such as 0.2 − 0.35."""
    return " + ".join(exact(round(term, 10) + 0.0) for term in terms).replace("+ −", "− ")
