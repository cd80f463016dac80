"""The one list of lessons, in teaching order. Each name is a folder here, a page and a URL.

Everything outside this package reaches a lesson through the functions below.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec
from typing import Any, Protocol, cast

from rnnviz.charts.board import View
from rnnviz.core.lesson import Lesson
from rnnviz.core.page import Page
from rnnviz.core.plan import Plan
from rnnviz.core.settings import BaseSettings, quoted

ORDER = {
    "Recurrence": ["recurrence", "unrolling"],
    "Gradients": ["scalar", "flow", "clipping", "truncation"],
    "LSTM": ["lstm", "gates"],
    "Attention": ["attention"],
    "Further reading": [
        "elman",
        "jacobians",
        "dilemma",
        "memory",
        "reservoir",
        "language",
        "pitfalls",
        "workbench",
        "bidirectional",
        "ctc",
        "seq2seq",
        "cost",
        "scan",
    ],
}
# The core path has one chapter for each goal of the syllabus.
GOALS = {
    "Recurrence": "The recurrence, and backpropagation through time",
    "Gradients": "Why gradients vanish and explode",
    "LSTM": "How the LSTM's gates make a gradient highway",
    "Attention": "How attention bypasses recurrence",
}
LESSONS: dict[str, Lesson] = {
    name: replace(import_module(f"{__name__}.{name}").LESSON, name=name) for names in ORDER.values() for name in names
}
CHAPTERS = {chapter: [LESSONS[name] for name in names] for chapter, names in ORDER.items()}
LABELS = {name: lesson.label for name, lesson in LESSONS.items()}
STUDY_PAGES = {"exercises": "Exercises", "quiz": "Self-check"}


class Experiment(Protocol):
    """What a lesson's experiment.py defines."""

    Settings: type[BaseSettings]

    def plan(self, settings: Any) -> Plan[Any]: ...

    def summary(self, settings: Any, result: Any) -> str: ...


class Views(Protocol):
    """What a lesson's views.py defines."""

    Settings: type[BaseSettings]
    VIEWS: Mapping[str, View]


def neighbour_of(name: str, direction: int) -> Lesson | None:
    """The lesson after this one (1) or before it (−1)."""
    lessons, at = list(LESSONS.values()), list(LESSONS).index(name) + direction
    return lessons[at] if 0 <= at < len(lessons) else None


def experiment_of(name: str) -> Experiment:
    if not isinstance(name, str) or name not in LESSONS:
        raise ValueError(f"There is no experiment {quoted(name)}. Choose from {', '.join(LESSONS)}.")
    return cast(Experiment, import_module(f"{__name__}.{name}.experiment"))


def views_of(name: str) -> Views:
    return cast(Views, import_module(f"{__name__}.{name}.views"))


def page_of(name: str) -> Page:
    return cast(Page, import_module(f"{__name__}.{name}.page").PAGE)


def entries(module: str, table: str) -> Iterator[tuple[Any, Any]]:
    """The items of a dict that any lesson may define, such as EXERCISES in its study.py, in teaching order."""
    for name in LESSONS:
        if find_spec(path := f"{__name__}.{name}.{module}"):
            yield from getattr(import_module(path), table, {}).items()
