"""The memory lesson's exercise."""

import numpy as np

from rnnviz.core.study import Exercise, Link, Outcome
from rnnviz.lessons.memory.experiment import Result, Settings, plan

GATED_RACE = Link("memory", {"entrants": "gated"})


def _gated_race(result: Result) -> Outcome:
    solved = dict(zip(result.entrants, np.isfinite(result.solved_at), strict=True))
    told = {name: f"<b>{runs.sum()} of {len(runs)}</b>" for name, runs in solved.items()}
    return Outcome(
        0 if solved["lstm"].mean() > 0.5 else 1 if solved["biased"].mean() > 0.5 else 2,
        f"The default LSTM solves it on {told['lstm']} seeds and the GRU on {told['gru']}. With a forget bias of 3 "
        f"the LSTM does on {told['biased']}. A gate can learn to open only if some gradient already gets through.",
    )


EXERCISES = {
    "race": Exercise(
        "The race",
        "A GRU, a default LSTM and two LSTMs with a raised forget bias get 600 updates to learn to name the first of "
        "20 symbols. Which LSTMs manage it?",
        ["All of them", "Only those whose forget gate starts open", "None"],
        GATED_RACE,
        lambda: plan(Settings.checked(GATED_RACE.query)).then(_gated_race),
    ),
}
