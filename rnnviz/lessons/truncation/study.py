"""The truncation lesson's exercise and self-check question."""

from random import Random
from typing import Any

import numpy as np

from rnnviz.core.notation import fixed
from rnnviz.core.plan import Plan, together
from rnnviz.core.study import Exercise, Link, Outcome, Question
from rnnviz.lessons.truncation.experiment import Settings, final_accuracy, linked_share, plan
from rnnviz.training.echo import CHANCE

LEARNT = 0.5  # a median accuracy of twice chance


def _windows() -> Plan[Outcome]:
    def accuracy(window: int, **more: Any) -> Plan[float]:
        runs = plan(Settings(window=window, lag=8, **more))
        return runs.then(lambda result: float(np.median(final_accuracy(result.accuracy))))

    def explain(found: dict[str, float]) -> Outcome:
        return Outcome(
            0 if found["8"] > LEARNT else 1 if found["16"] > LEARNT else 2,
            f"Window 16, on the chart, scores <b>{fixed(found['16'])}</b>, and window 8 scores {fixed(found['8'])}, "
            f"where chance is {CHANCE}. With a rate of 0.003 and 6,000 updates, window 16 reaches "
            f"{fixed(found['16, slow'])} and window 8 only {fixed(found['8, slow'])}. A path for the gradient is "
            "necessary, and not sufficient.",
        )

    slow = {f"{window}, slow": accuracy(window, lr=0.003, updates=6000, seeds=3) for window in (8, 16)}
    return together({"8": accuracy(8), "16": accuracy(16), **slow}).then(explain)


def window_and_lag(dice: Random) -> Question:
    window, lag = dice.choice([4, 5, 8, 10, 12, 16]), dice.randint(2, 8)
    linked = max(0, window - lag)
    return Question(
        f"Truncated BPTT uses windows of {window} steps, and each target depends on the input {lag} steps before it. "
        "For what share of the targets can the gradient reach that input?",
        linked_share(window, lag),
        f"a window's first {min(lag, window)} targets have their source before it, which leaves {linked} of {window}",
        {
            1.0: "Targets early in a window have their source in an earlier one.",
            (linked + 1) / window: "Off by one: a window as long as the lag links none.",
        },
        Link("truncation", {"view": "sequence", "window": window, "lag": lag}),
    )


EXERCISES = {
    "window": Exercise(
        "Windows at lag 8",
        "Each target is the symbol of 8 steps earlier. Which truncation windows learn that in 1,200 updates at a "
        "learning rate of 0.01?",
        ["Both 8 and 16", "Only 16", "Neither"],
        Link("truncation", {"window": 16, "lag": 8}),
        _windows,
        number=5,
    ),
}
QUESTIONS = {"Window and lag": [window_and_lag]}
