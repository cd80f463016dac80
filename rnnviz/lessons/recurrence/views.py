"""The boards of the recurrence lesson."""

import numpy as np

from rnnviz.charts.board import Board, Chart, Table, View, drawn_from
from rnnviz.charts.equations import equation
from rnnviz.charts.marks import axis, count_axis, frame, line, rung
from rnnviz.charts.theme import CELL_COLOURS, GREY, swatch
from rnnviz.core.notation import counted
from rnnviz.core.plan import Plan, at_once, pooled
from rnnviz.core.settings import CELL_LABELS, setting
from rnnviz.lessons.recurrence import experiment
from rnnviz.lessons.recurrence.chain_view import chain_board, sharing_board
from rnnviz.lessons.recurrence.experiment import blocks, dense_parameter_count
from rnnviz.lessons.recurrence.rule_view import rule_board
from rnnviz.lessons.recurrence.shapes_view import shapes_board
from rnnviz.lessons.recurrence.steps_view import steps_board
from rnnviz.lessons.recurrence.tensors_view import tensors_board

TABLE_LENGTHS = (10, 1000)


class Settings(experiment.Settings):
    w_hh: float = setting(0.5, "Weight W_hh", "In the one-unit example, it multiplies the old state.", -2, 2, step=0.1)
    w_xh: float = setting(0.8, "Weight W_xh", "In the one-unit example, it multiplies the input.", -2, 2, step=0.1)
    b: float = setting(0.1, "Bias b", "In the one-unit example, it is added before tanh.", -1, 1, step=0.1)


def worked_count(settings: Settings, count: int) -> str:
    hidden, (inputs, *above) = settings.hidden, experiment.layer_inputs(settings)
    total = f"{hidden} × {hidden} + {hidden} × {inputs} + 2 × {hidden}"
    if above:
        total += f" + {len(above)} × ({hidden} × {hidden} + {hidden} × {above[0]} + 2 × {hidden})"
    layer = r"\text{units} × \text{units}", r"{} + \text{units} × \text{inputs}", r"{} + 2 × \text{units}"
    return equation(*layer, caption="W<sub>hh</sub>, W<sub>xh</sub> and the biases of one RNN layer") + equation(
        f"2 × ({total})" if settings.directions == "two" else total, f"= {count:,}"
    )


def parameters_board(settings: Settings) -> Board:
    counts = {cell: experiment.parameter_count(cell, settings) for cell in CELL_LABELS}
    crossing = experiment.dense_overtakes(settings, counts["lstm"])
    ends = np.array([1, int(rung(1.4 * crossing, (30, 100, 300, 1000, 3000, 10_000)))])
    dense = np.array([dense_parameter_count(settings, steps) for steps in ends])
    traces = [
        line(CELL_LABELS[cell], ends, np.full(2, count), CELL_COLOURS[cell], 4.5, mode="lines")
        for cell, count in counts.items()
    ]
    traces.append(line("one dense layer over the whole sequence", ends, dense, GREY, dash="dash"))
    sentence = (
        f"At any length, an RNN has <b>{counts['rnn']:,}</b> parameters. A GRU has {blocks('gru')} times as many, "
        f"and an LSTM {blocks('lstm')} times. From <b>{counted(crossing, 'step')}</b> on, a dense layer needs more."
    )
    y = axis("parameters", 0, 1.5 * counts["lstm"])
    layout = frame(count_axis("steps in the sequence", 0, int(ends[1])), y)
    names = [*(swatch(CELL_COLOURS[cell]) + label for cell, label in CELL_LABELS.items()), f"{swatch(GREY)}Dense"]
    numbers = [[count] * len(TABLE_LENGTHS) for count in counts.values()]
    numbers.append([dense_parameter_count(settings, steps) for steps in TABLE_LENGTHS])
    header = ["network", *(counted(steps, "step") for steps in TABLE_LENGTHS)]
    records: list[list[str | float]] = [[name, *row] for name, row in zip([*counts, "dense"], numbers, strict=True)]
    table = Table(
        "counts",
        "Parameters",
        header,
        [[name, *(f"{count:,}" for count in row)] for name, row in zip(names, numbers, strict=True)],
        [header, *records],
    )
    return Board(
        [Chart("length", "Parameters against length", sentence, traces, layout), table],
        '"length counts" 1fr / 2fr 1fr',
        sentence,
        "The parameters are counted as PyTorch counts them, with two bias vectors.",
        worked_count(settings, counts["rnn"]),
    )


def steps_plan(settings: Settings) -> Plan[Board]:
    """A short film is drawn at once, so that the first page of all does not wait for kernels to compile."""
    states = len(settings.text) * settings.layers
    return at_once(lambda: steps_board(settings)) if states <= 8 else pooled(steps_board, settings, cost=0.003 * states)


VIEWS = {
    "steps": View("Matrices", steps_plan, pinnable=False),
    "chain": View("Hidden states", drawn_from(chain_board), pinnable=False),
    "rule": View(
        "One unit",
        drawn_from(lambda s: rule_board(s.w_hh, s.w_xh, s.b)),
        pinnable=False,
        task="An RNN with one unit reads three numbers. Change its weights, and check each step by hand.",
    ),
    "sharing": View("Weight sharing", drawn_from(sharing_board), pinnable=False),
    "parameters": View(
        "Parameters",
        drawn_from(parameters_board),
        task="Count the parameters of three recurrent networks, and of one dense layer that sees the whole sequence.",
    ),
    "shapes": View(
        "Five tasks",
        drawn_from(shapes_board, experiment.answers),
        pinnable=False,
        task="A recurrent network is trained for the kind of task that you choose. Then it answers for your sequence.",
    ),
    "tensors": View(
        "In PyTorch",
        drawn_from(tensors_board, experiment.tensors),
        pinnable=False,
        task="PyTorch's nn.LSTM returns out, h_n and c_n. See which states each one holds, and what shape it has.",
    ),
}
