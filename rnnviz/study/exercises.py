"""The six exercises that the course sets, and the list of all."""

import math
from typing import Any

import numpy as np

from rnnviz.core.notation import fixed, from_log10, readable
from rnnviz.core.plan import Plan, together
from rnnviz.lessons.clipping import experiment as clipping
from rnnviz.lessons.truncation import experiment as truncation
from rnnviz.study.further_exercises import FURTHER
from rnnviz.study.marking import Link
from rnnviz.study.prediction import Exercise, Outcome, bold, result_of


def _first_input(**settings: Any) -> Plan[float]:
    return result_of("flow", **settings).then(lambda result: float(result.log10_input_gradient[0]))


def _tanh_at_one() -> Plan[Outcome]:
    def explain(result: Any) -> Outcome:
        gradient = result.log10_gradient
        return Outcome(
            1 + int(np.sign(round(gradient[-1]))),
            f"At 5, 20 and 50 steps back, the gradient is {bold(gradient[5], 4)}, {bold(gradient[20], 4)} and "
            f"{bold(gradient[50], 4)}. Each step multiplies by w·(1 − h²), which is typically "
            f"{from_log10(gradient[50] / 50, 2)} here and is 1 only where h is exactly 0.",
        )

    return result_of("scalar", w=1, activation="tanh").then(explain)


CELLS: dict[str, dict[str, Any]] = {
    "RNN": {"cell": "rnn"},
    "default LSTM": {},
    "LSTM with forget bias 2": {"forget_bias": 2},
}


def _gru() -> Plan[Outcome]:
    def explain(found: dict[tuple[str, int], float]) -> Outcome:
        nearest = min(CELLS, key=lambda name: sum(abs(found[name, steps] - found["GRU", steps]) for steps in (40, 80)))
        return Outcome(
            list(CELLS).index(nearest),
            f"At T = 80, on the chart, the GRU passes {bold(found['GRU', 80])}. Nearest is the {nearest}, with "
            f"{bold(found[nearest, 80])}. In a separate run of 40 steps they pass {from_log10(found['GRU', 40], 3)} "
            f"and {from_log10(found[nearest, 40], 3)}. The GRU's update gate starts half open, as that LSTM's forget "
            "gate does, so the two fade alike.",
        )

    cells = CELLS | {"GRU": {"cell": "gru"}}
    plans = {(name, steps): _first_input(steps=steps, **cells[name]) for name in cells for steps in (40, 80)}
    return together(plans).then(explain)


ORDERS = (
    ("bias −1", "default LSTM", "bias +3", "RNN"),
    ("bias +3", "default LSTM", "bias −1", "RNN"),
    ("bias +3", "default LSTM", "RNN", "bias −1"),
)


def _forget_biases() -> Plan[Outcome]:
    def explain(found: dict[str, float]) -> Outcome:
        order = tuple(sorted(found, key=found.__getitem__, reverse=True))
        kept = [1 / (1 + math.exp(-bias)) for bias in (3, -1)]
        return Outcome(
            ORDERS.index(order),
            "; ".join(f"{name} passes {bold(found[name])}" for name in order).replace("bias", "Bias", 1)
            + f". The forget gate starts near σ(bias), which is {fixed(kept[0])} for +3 and {fixed(kept[1])} for −1, "
            "and it is multiplied in at every step.",
        )

    cells = {"bias −1": {"forget_bias": -1}, "bias +3": {"forget_bias": 3}, "default LSTM": {}, "RNN": CELLS["RNN"]}
    return together({name: _first_input(**settings) for name, settings in cells.items()}).then(explain)


def _loss_on_all() -> Plan[Outcome]:
    def explain(found: dict[tuple[str, str], float]) -> Outcome:
        large = [name for name in CELLS if found[name, "all"] > -1]
        return Outcome(
            2 if "RNN" in large else int(bool(large)),
            "The first input gets "
            + ", ".join(f"{bold(found[name, 'all'])} in the {name}" for name in CELLS)
            + ". But that comes from the next few states. With the loss on its last state alone, the RNN passes only "
            f"{from_log10(found['RNN', 'last'], 3)}, so a long dependency is no easier to learn.",
        )

    plans = {(name, loss): _first_input(loss=loss, **CELLS[name]) for name in CELLS for loss in ("last", "all")}
    return together(plans).then(explain)


LEARNT = 0.5  # a median accuracy of twice chance


def _windows() -> Plan[Outcome]:
    def accuracy(window: int, **more: Any) -> Plan[float]:
        runs = result_of("truncation", window=window, lag=8, **more)
        return runs.then(lambda result: float(np.median(truncation.final_accuracy(result.accuracy))))

    def explain(found: dict[str, float]) -> Outcome:
        return Outcome(
            0 if found["8"] > LEARNT else 1 if found["16"] > LEARNT else 2,
            f"Window 16, on the chart, scores <b>{fixed(found['16'])}</b>, and window 8 scores {fixed(found['8'])}, "
            f"where chance is {truncation.CHANCE}. With a rate of 0.003 and 6,000 updates, window 16 reaches "
            f"{fixed(found['16, slow'])} and window 8 only {fixed(found['8, slow'])}. A path for the gradient is "
            "necessary, and not sufficient.",
        )

    slow = {f"{window}, slow": accuracy(window, lr=0.003, updates=6000, seeds=3) for window in (8, 16)}
    return together({"8": accuracy(8), "16": accuracy(16), **slow}).then(explain)


def _lstm_unclipped() -> Plan[Outcome]:
    settings = clipping.Settings(cell="lstm")

    def explain(results: dict[str, clipping.Result]) -> Outcome:
        survived = np.isnan(results["unclipped"].died_at)
        loose, clipped = (float(np.nanmedian(clipping.final_loss(each))) for each in results.values())
        return Outcome(
            0 if survived.mean() < 0.5 else 1 if loose < 0.7 * settings.steps else 2,
            f"Unclipped, {survived.sum()} of {len(survived)} runs stay finite and end at a median loss of "
            f"<b>{readable(loose)}</b>, where answering 0 scores {settings.steps}. Clipped, they reach "
            f"<b>{readable(clipped)}</b>. "
            "Gates guard against a vanishing gradient, not against a step that is too long.",
        )

    return clipping.comparison(settings).then(explain)


EXERCISES = {
    "tanh": Exercise(
        "tanh at w = 1",
        "With w = 1, a linear recurrence passes its gradient back unchanged. Put tanh in the loop, with small noisy "
        "inputs. What is left of the gradient after 50 steps?",
        ["Far less than 1", "About 1", "Far more than 1"],
        Link("scalar", {"w": 1, "activation": "tanh"}),
        _tanh_at_one,
    ),
    "gru": Exercise(
        "The GRU",
        "Take an untrained GRU, at 40 and at 80 steps. The gradient that reaches its first input is nearest to whose?",
        [f"The {name}" for name in CELLS],
        Link("flow", {"cell": "gru"}),
        _gru,
    ),
    "bias": Exercise(
        "Forget biases",
        "Give one LSTM a forget bias of −1 and another +3. In what order, most first, does gradient reach the first "
        "of 80 inputs?",
        [", ".join(order) for order in ORDERS],
        Link("flow", {"forget_bias": -1, "pin.forget_bias": 3}),
        _forget_biases,
    ),
    "loss": Exercise(
        "Loss on all states",
        "Sum the loss over all 80 states instead of taking the last. How much gradient reaches the first input now?",
        ["Still next to none", "Plenty, but only in an LSTM", "Plenty, even in the RNN"],
        Link("flow", {"loss": "all"}),
        _loss_on_all,
    ),
    "window": Exercise(
        "Windows at lag 8",
        "Each target is the symbol of 8 steps earlier. Which truncation windows learn that in 1,200 updates at a "
        "learning rate of 0.01?",
        ["Both 8 and 16", "Only 16", "Neither"],
        Link("truncation", {"window": 16, "lag": 8}),
        _windows,
    ),
    "lstm": Exercise(
        "An unclipped LSTM",
        "On the summing task an RNN dies without clipping. What does an LSTM do without it, at the same rate?",
        ["It dies too", "It learns the task", "It survives, and learns next to nothing"],
        Link("clipping", {"cell": "lstm"}),
        _lstm_unclipped,
    ),
    **FURTHER,
}
