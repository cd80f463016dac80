"""The two Markdown files in a lesson's folder."""

from functools import cache
from importlib.resources import files

from rnnviz.core.lecture import Lecture
from rnnviz.lectures.reading import read_lecture


def _read(lesson: str, name: str) -> Lecture:
    return read_lecture((files("rnnviz.lessons") / lesson / name).read_text("utf-8"))


@cache
def guide_of(lesson: str) -> Lecture:
    """The steps above the picture. The introduction says what the task is, for a reader who is at no step."""
    return _read(lesson, "guide.md")


@cache
def explanation_of(lesson: str) -> Lecture:
    """The text below the picture. Its two steps are the closing question and the fold for instructors."""
    return _read(lesson, "explanation.md")
