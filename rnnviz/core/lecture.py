"""A lecture as plain data. A lesson's guide is one too. `lectures/reading.py` makes them from Markdown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple


class Choice(NamedTuple):
    html: str
    right: bool


@dataclass(frozen=True)
class Step:
    """What stands under one `##` heading. The title and the texts are HTML."""

    title: str
    line: int  # of the heading, from 1
    text: str = ""
    afterwards: str = ""  # the text below the rule, which appears with the result
    choices: Sequence[Choice] = ()
    notes: Sequence[str] = ()  # for the presenter, as plain text
    lesson: str = ""  # empty for a slide of text
    query: Mapping[str, str] = field(default_factory=dict)
    focus: Sequence[str] = ()  # the link's fragment: the panels, curves, shapes and controls that the step points at
    problems: Sequence[str] = ()  # each names its line and its fix
    link_line: int = 0


@dataclass(frozen=True)
class Lecture:
    title: str
    introduction: str  # the HTML before the first step
    steps: Sequence[Step]
    problems: Sequence[str] = ()  # those before the first step
