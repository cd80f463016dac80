"""Predict, run, read why. Which prediction is right is worked out from the run, as the explanation is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from rnnviz.core.notation import from_log10
from rnnviz.core.plan import Plan
from rnnviz.lessons import experiment_of
from rnnviz.study.marking import Link


class Outcome(NamedTuple):
    right: int  # of the exercise's choices
    explanation: str  # HTML


@dataclass(frozen=True)
class Exercise:
    label: str
    question: str  # Markdown
    choices: Sequence[str]
    shown: Link  # the chart that answers it
    outcome: Callable[[], Plan[Outcome]]


def result_of(lesson: str, **settings: Any) -> Plan[Any]:
    experiment = experiment_of(lesson)
    return experiment.plan(experiment.Settings.checked(settings))


def bold(log10: float, digits: int = 3) -> str:
    return f"<b>{from_log10(log10, digits)}</b>"
