"""The reservoir lesson's exercise."""

import numpy as np

from rnnviz.core.notation import fixed
from rnnviz.core.plan import together
from rnnviz.core.study import Exercise, Link, Outcome
from rnnviz.lessons.reservoir.experiment import Result, Settings, plan

LOUD = Link("reservoir", {"input_scale": 1})


def _loud_input(results: dict[str, Result]) -> Outcome:
    quiet, loud = (float(np.median(each.capacity)) for each in results.values())
    return Outcome(
        0 if loud > 1.2 * quiet else 1 if loud > 0.8 * quiet else 2,
        f"Capacity is <b>{fixed(loud, 1)}</b> inputs, against {fixed(quiet, 1)} for the pinned quiet input. The "
        "read-out can scale a faint echo up. It cannot undo tanh, which a loud input drives into its flat ends.",
    )


EXERCISES = {
    "loud": Exercise(
        "A loud input",
        "Make the input to an untrained tanh network ten times as loud. How many past inputs can be read from it now?",
        ["More", "About as many", "Fewer"],
        Link(LOUD.lesson, {**LOUD.query, "pin": 1}),  # over the quiet default
        lambda: together({"quiet": plan(Settings()), "loud": plan(Settings.checked(LOUD.query))}).then(_loud_input),
    ),
}
