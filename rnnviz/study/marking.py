"""A question, and how an answer to it is marked."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from rnnviz.experiments.typed_numbers import read_number
from rnnviz.notation import readable

TOLERANCE = 0.01


@dataclass(frozen=True)
class Link:
    """The setting of a lesson that shows why."""

    lesson: str
    query: Mapping[str, Any] = field(default_factory=dict)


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
        return f"{self.answer:,.0f}" if self.whole or self.answer >= 1000 else readable(self.answer, 4)

    def matches(self, given: float, wanted: float) -> bool:
        """A count has to be exact. Anything else may be 1% out, or rounded to two digits."""
        if self.whole:
            return given == wanted
        return any(math.isclose(given, each, rel_tol=TOLERANCE) for each in (wanted, float(f"{wanted:.2g}")))

    @property
    def fair(self) -> bool:
        """No slip comes near enough to be taken for the answer."""
        gap = 0 if self.whole else 0.08
        return not any(math.isclose(slip, self.answer, rel_tol=gap) for slip in self.slips)

    def mark(self, typed: str) -> tuple[bool, str]:
        """Whether it is right, and if not, the mistake that it looks like. A ValueError holds a hint."""
        given = read_number(typed, self.whole)
        if self.matches(given, self.answer):
            return True, ""
        return False, next((why for slip, why in self.slips.items() if self.matches(given, slip)), "")
