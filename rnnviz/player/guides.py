"""A lesson's guide as a lecture for the player."""

from html import escape

from rnnviz.charts.board import Json
from rnnviz.lectures.cards import ending
from rnnviz.lectures.guides import explanation_of, guide_of
from rnnviz.lessons import LESSONS, neighbour_of
from rnnviz.player.manifest import manifest


def guide_manifest(lesson: str) -> Json:
    """The guide, with the lesson's explanation below it, and the lessons that the clicker walks on to."""
    explanation = explanation_of(lesson)
    before, after = (neighbour and neighbour.name for neighbour in (neighbour_of(lesson, -1), neighbour_of(lesson, 1)))
    around = {"before": before, "after": after, "below": explanation.introduction + ending(explanation)}
    return manifest(guide_of(lesson), notes=True) | {"title": escape(LESSONS[lesson].title)} | around
