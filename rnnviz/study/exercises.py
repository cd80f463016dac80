"""Every lesson's exercises, by the name that a link gives."""

from rnnviz.core.study import Exercise
from rnnviz.lessons import entries

EXERCISES: dict[str, Exercise] = dict(sorted(entries("study", "EXERCISES"), key=lambda entry: entry[1].number))
