"""The boards of the recurrence lesson."""

import numpy as np

from rnnviz.charts.board import Board, Chart, Table, View, drawn_from
from rnnviz.charts.marks import axis, count_axis, frame, line, rung
from rnnviz.charts.theme import CELL_COLOURS, GREY, swatch
from rnnviz.core.notation import counted
from rnnviz.core.plan import Plan, at_once, pooled
from rnnviz.core.settings import CELL_LABELS
from rnnviz.lessons.recurrence import experiment
from rnnviz.lessons.recurrence.experiment import Settings, blocks, dense_parameter_count
from rnnviz.lessons.recurrence.shapes_view import shapes_board
from rnnviz.lessons.recurrence.steps_view import steps_board
from rnnviz.lessons.recurrence.tensors_view import tensors_board

TABLE_LENGTHS = (10, 1000)


def worked_count(settings: Settings, count: int) -> str:
    hidden, (inputs, *above) = settings.hidden, experiment.layer_inputs(settings)
    total = f"{hidden} × {hidden} + {hidden} × {inputs} + 2 × {hidden}"
    if above:
        total += f" + {len(above)} × ({hidden} × {hidden} + {hidden} × {above[0]} + 2 × {hidden})"
    return (
        "<p>a layer of an RNN = units × units + units × inputs + 2 × units "
        "<small>W<sub>hh</sub>, W<sub>xh</sub> and the biases</small></p>"
        f"<p>{f'2 × ({total})' if settings.directions == 'two' else total} = <b>{count:,}</b></p>"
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
        f"At any length, an RNN has <b>{counts['rnn']:,}</b> parameters, a GRU {blocks('gru')} times as many and an "
        f"LSTM {blocks('lstm')} times. A dense layer passes them all at <b>{counted(crossing, 'step')}</b>."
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
        "A gated cell has an RNN's worth of weights for each gate, and one more for its candidate. "
        "Counted as PyTorch does, with two bias vectors.",
        worked_count(settings, counts["rnn"]),
    )


def steps_plan(settings: Settings) -> Plan[Board]:
    """A short film is drawn at once, so that the first page of all does not wait for kernels to compile."""
    states = len(settings.text) * settings.layers
    return at_once(lambda: steps_board(settings)) if states <= 8 else pooled(steps_board, settings, cost=0.003 * states)


VIEWS = {
    "steps": View("Step by step", steps_plan, pinnable=False),
    "parameters": View("Parameters", drawn_from(parameters_board)),
    "shapes": View("Five shapes", drawn_from(shapes_board, experiment.answers), pinnable=False),
    "tensors": View("In PyTorch", drawn_from(tensors_board, experiment.tensors), pinnable=False),
}
