"""The clipping lesson's exercise and self-check questions."""

import math
from random import Random

import numpy as np

from rnnviz.core.notation import readable
from rnnviz.core.plan import Plan
from rnnviz.core.study import Exercise, Link, Outcome, Question
from rnnviz.lessons.clipping.experiment import Result, Settings, comparison, final_loss


def _lstm_unclipped() -> Plan[Outcome]:
    settings = Settings(cell="lstm")

    def explain(results: dict[str, Result]) -> Outcome:
        survived = np.isnan(results["unclipped"].died_at)
        loose, clipped = (float(np.nanmedian(final_loss(each))) for each in results.values())
        return Outcome(
            0 if survived.mean() < 0.5 else 1 if loose < 0.7 * settings.steps else 2,
            f"Unclipped, {survived.sum()} of {len(survived)} runs stay finite and end at a median loss of "
            f"<b>{readable(loose)}</b>, where always predicting 0 scores {settings.steps}. Clipped, they reach "
            f"<b>{readable(clipped)}</b>. "
            "Gates guard against a vanishing gradient, not against a step that is too long.",
        )

    return comparison(settings).then(explain)


def clipped_gradient(dice: Random) -> Question:
    (right, up), scale = dice.choice([(3, 4), (4, 3), (5, 12), (12, 5), (8, 15)]), dice.choice([2, 5, 10, 100])
    first, second, clip = right * scale, up * scale, dice.choice([0.5, 1.0, 2.0, 5.0])
    norm, lr = math.hypot(first, second), dice.choice([0.01, 0.03, 0.1])
    return Question(
        f"The gradient is ({first}, {second}), and its norm is clipped at {clip:g}. SGD then takes a step with a "
        f"learning rate of {lr:g}. How long is that step?",
        lr * clip,
        f"the vector is scaled by {clip:g} / {norm:g}, which keeps its direction, so the step is {lr:g} × {clip:g}",
        {
            lr * math.hypot(clip, clip): "That clips each element by itself, which changes the direction.",
            lr * norm: "The norm is over the limit, so the gradient is shortened first.",
            clip: "That is the clipped gradient's length. The learning rate still multiplies it.",
        },
        Link("clipping", {"view": "vector", "norm": norm, "direction": f"{right}:{up}", "clip": clip, "lr": lr}),
    )


def clipped_too_small(dice: Random) -> Question:
    norm, clip = dice.randint(1, 9) / 10 ** dice.randint(3, 6), dice.choice([0.5, 1.0, 2.0, 5.0])
    return Question(
        f"A gradient has vanished to a norm of {readable(norm)}, and clipping is set to {clip:g}. "
        "What is its norm after clipping?",
        norm,
        "it is under the limit, so it is left alone: clipping cures explosion and not vanishing",
        {clip: "Clipping only ever shortens a gradient."},
        Link("clipping", {"view": "vector", "norm": norm, "clip": clip}),
    )


EXERCISES = {
    "lstm": Exercise(
        "An unclipped LSTM",
        "On the summing task an RNN's loss becomes NaN without clipping. What does an LSTM do, at the same rate?",
        ["Its loss becomes NaN too", "It learns the task", "It survives, and learns next to nothing"],
        Link("clipping", {"cell": "lstm"}),
        _lstm_unclipped,
        number=6,
    ),
}
QUESTIONS = {"Clipping": [clipped_gradient, clipped_too_small]}
