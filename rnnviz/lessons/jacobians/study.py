"""The jacobians lesson's exercise."""

from rnnviz.core.study import Exercise, Link, Outcome, bold
from rnnviz.lessons.jacobians.experiment import Result, Settings, plan

NON_NORMAL = Link("jacobians", {"matrix": "nonnormal", "activation": "linear", "gain": 0.9, "steps": 100})


def _non_normal(result: Result) -> Outcome:
    largest = result.log10_singular_values[:, 0]
    return Outcome(
        0 if largest.max() <= 0 else 1 if largest[-1] < 0 else 2,
        f"It grows to {bold(largest.max(), 2)} by step <b>{largest.argmax()}</b>, and is down to "
        f"{bold(largest[-1], 2)} by step {len(largest) - 1}. Eigenvalues say only what happens in the end. "
        "Until then, one direction can feed the next.",
    )


EXERCISES = {
    "eigenvalues": Exercise(
        "Eigenvalues",
        "A linear network's W has every eigenvalue inside the unit circle, the largest at 0.9. Its eigenvectors are "
        "far from perpendicular. What can a gradient do over 100 steps?",
        ["Only shrink", "Grow for a while", "Grow without end"],
        NON_NORMAL,
        lambda: plan(Settings.checked(NON_NORMAL.query)).then(_non_normal),
    ),
}
