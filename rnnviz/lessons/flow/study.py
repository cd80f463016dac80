"""The flow lesson's exercises."""

import math
from typing import Any

from rnnviz.core.notation import fixed, from_log10
from rnnviz.core.plan import Plan, together
from rnnviz.core.study import Exercise, Link, Outcome, bold
from rnnviz.lessons.flow.experiment import Settings, plan

CELLS: dict[str, dict[str, Any]] = {
    "RNN": {"cell": "rnn"},
    "default LSTM": {},
    "LSTM with forget bias 2": {"forget_bias": 2},
}
ORDERS = (
    ("bias −1", "default LSTM", "bias +3", "RNN"),
    ("bias +3", "default LSTM", "bias −1", "RNN"),
    ("bias +3", "default LSTM", "RNN", "bias −1"),
)


def _first_input(**settings: Any) -> Plan[float]:
    return plan(Settings(**settings)).then(lambda result: float(result.log10_input_gradient[0]))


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


EXERCISES = {
    "gru": Exercise(
        "The GRU",
        "Take an untrained GRU, at 40 and at 80 steps. The gradient that reaches its first input is nearest to whose?",
        [f"The {name}" for name in CELLS],
        Link("flow", {"cell": "gru"}),
        _gru,
        number=2,
    ),
    "bias": Exercise(
        "Forget biases",
        "Give one LSTM a forget bias of −1 and another +3. In what order, most first, does gradient reach the first "
        "of 80 inputs?",
        [", ".join(order) for order in ORDERS],
        Link("flow", {"forget_bias": -1, "pin.forget_bias": 3}),
        _forget_biases,
        number=3,
    ),
    "loss": Exercise(
        "Loss on all states",
        "Sum the loss over all 80 states instead of taking the last. How much gradient reaches the first input now?",
        ["Still next to none", "Plenty, but only in an LSTM", "Plenty, even in the RNN"],
        Link("flow", {"loss": "all"}),
        _loss_on_all,
        number=4,
    ),
}
