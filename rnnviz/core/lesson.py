"""What the menu and the home page know of a lesson, without loading its code."""

from dataclasses import dataclass
from typing import NamedTuple


class Paper(NamedTuple):
    """The paper behind a lesson, for the home page's timeline."""

    year: int
    idea: str
    authors: str
    title: str
    url: str


@dataclass(frozen=True)
class Lesson:
    label: str  # the standard term
    question: str
    typed: tuple[str, ...] = ()  # multiline texts that the board follows key by key
    paper: Paper | None = None
    name: str = ""  # its folder's, which the list fills in
    invitation: str = ""  # HTML that puts the guide's first picture on the home page, and says what to do with it

    @property
    def title(self) -> str:
        return f"{self.label}: {self.question[0].lower()}{self.question[1:]}"
