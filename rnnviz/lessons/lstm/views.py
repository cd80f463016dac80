"""The LSTM lesson's boards: one step of the cell, its gradient highway, the whole gradient, and the GRU."""

import numpy as np

from rnnviz.charts.board import Board, Chart, Picture, View, drawn_from
from rnnviz.charts.limits import ROUNDS_AWAY
from rnnviz.charts.marks import Rule, count_axis, extent, frame, label, line, power_axis, rung
from rnnviz.charts.theme import CELL_COLOURS, GATE_COLOURS
from rnnviz.charts.veil import veiled_html
from rnnviz.core.notation import counted, from_log10, percent
from rnnviz.core.plan import at_once
from rnnviz.lessons.lstm import cell, experiment, highway, worked
from rnnviz.lessons.lstm.cell import number
from rnnviz.lessons.lstm.experiment import UNITS, Gradients, Settings, log10_left
from rnnviz.lessons.lstm.highway import Path, share

__all__ = ["VIEWS", "Settings"]

LOG10_CLOSE = np.log10(2)  # the approximation is good within a factor of 2


def _alone(panel: Picture | Chart, sentence: str, note: str, equations: str) -> Board:
    return Board([panel], f'"{panel.name}" 1fr / 1fr', sentence, note, equations)


def _one_row(**values: float) -> list[list[str | float]]:
    return [[*values], [*values.values()]]


def _keeping(gate: float) -> str:
    return f"<b>keeps</b> {cell.amount(gate)} of its memory" if gate else "<b>erases</b> its memory"


def cell_board(s: Settings) -> Board:
    h, c = experiment.lstm_step(s)
    storing = f"<b>stores</b> {cell.amount(s.input_gate)} of the candidate" if s.input_gate else "stores nothing new"
    sentence = f"The cell {_keeping(s.forget_gate)} and {storing}, so the new cell state is <b>{number(c)}</b>."
    if s.output_gate:
        sentence += f" <b>Reading</b> it gives the hidden state <b>{number(h)}</b>."
    else:
        sentence += f" Going back, {percent(s.forget_gate)} of the gradient passes."
    wide, narrow = (cell.lstm_diagram(layout, s, h, c) for layout in (cell.WIDE, cell.NARROW))
    records = _one_row(cell_state=round(c, 13), hidden_state=round(h, 13))
    picture = Picture("lstm-cell", "One time step of one LSTM unit", sentence, wide, records, narrow=narrow)
    note = "Here you set the gates by hand. A real LSTM computes them from its input and its previous hidden state."
    return _alone(picture, sentence, note, worked.lstm_step(s, h, c))


def _arriving(path: Path, gradient: str) -> str:
    left = share(path.log10_left[0])
    return f"{gradient} <b>vanishes</b> ({left})" if path.vanished else f"<b>{left}</b> of {gradient} arrives"


def highway_board(s: Settings) -> Board:
    gates, slopes = experiment.lstm_factors(s), experiment.rnn_factors(s)
    paths = lstm, rnn = (
        Path(
            "lstm",
            "LSTM",
            "f",
            "the forget gate",
            "c",
            GATE_COLOURS["cell"],
            gates,
            log10_left(gates),
            set_by_hand=True,
        ),
        Path(
            "rnn",
            "Plain RNN",
            "w·tanh′",
            "weight × slope of tanh",
            "h",
            CELL_COLOURS["rnn"],
            slopes,
            log10_left(slopes),
        ),
    )
    sentence = (
        f"After {counted(s.steps, 'step')} on the LSTM's <b>highway</b>, {_arriving(lstm, 'the gradient')}. "
        f"In the plain RNN, {_arriving(rnn, 'it')}."
    )
    rows = zip(range(s.steps + 1), lstm.log10_left.tolist(), rnn.log10_left.tolist(), strict=True)
    records = [("t", "log10_lstm_path", "log10_rnn_path"), *rows]
    title = "The gradient goes back through time. The width of a path shows how much is left"
    picture = Picture("lstm-highway", title, sentence, highway.wide(paths), records, narrow=highway.narrow(paths))
    note = "The LSTM's gates are set by hand. The RNN has one unit, which reads random inputs."
    note += veiled_html(" No path is drawn wider than 100%.") * bool(rnn.log10_left.max() > 0)
    return _alone(picture, sentence, note, worked.highway(s, lstm, rnn))


def _verdict(log10_ratio: float) -> str:
    if abs(log10_ratio) <= LOG10_CLOSE:
        return "The two are close"
    return f"The whole gradient is {'larger' if log10_ratio > 0 else 'smaller'}"


def whole_board(s: Settings, gradients: Gradients) -> Board:
    product, whole = gradients
    verdict, t = _verdict(whole[0] - product[0]), np.arange(s.steps + 1)
    sentence = (
        f"At step 0, the product of the forget gates is <b>{from_log10(product[0], 2)}</b>, and the "
        f"<b>whole gradient</b> is <b>{from_log10(whole[0], 2)}</b>. "
    ) + ("Both have <b>vanished</b>." if max(whole[0], product[0]) < ROUNDS_AWAY else f"{verdict}.")
    curves = [
        line("Whole gradient: all paths", t, whole, CELL_COLOURS["lstm"], 4),
        line("Product of the forget gates: the highway alone", t, product, GATE_COLOURS["forget"], 4, "dash"),
    ]
    least, greatest = extent(gradients)
    low = -rung(max(-1.05 * least, 0.35 * s.steps), (12, 18, 36, 50, 100))  # it stays put for a bias of 0 or more
    vanished = Rule(ROUNDS_AWAY, "↓ vanished", 0.01 if whole[0] < 2 * ROUNDS_AWAY else 0.99, below=True)
    corner = {"x": 0.99, "y": 0.04, "xref": "paper", "yref": "paper", "xanchor": "right", "yanchor": "bottom"}
    layout = frame(
        count_axis("step (the gradient goes from right to left)", 0, s.steps),
        power_axis("size of the gradient", low, max(1, greatest + 0.3, -low / 16)),
        [vanished],
        [label(f"<b>{verdict}</b>", **corner)],
    )
    chart = Chart("whole", "The gradient at each cell state of a real LSTM", sentence, curves, layout)
    note = f"The LSTM has {UNITS} units, is untrained, and reads random inputs. The axis shows powers of ten."
    return _alone(chart, sentence, note, worked.whole_gradient(s, gradients))


def gru_board(s: Settings) -> Board:
    h, u = experiment.gru_step(s), s.update_gate
    sentence = (
        f"The GRU {_keeping(u)}, and its new hidden state is <b>{number(h)}</b>. "
        f"Going back, {percent(u)} of the gradient passes."
    )
    wide, narrow = (cell.gru_diagram(layout, s, h) for layout in (cell.WIDE_GRU, cell.NARROW_GRU))
    records = _one_row(hidden_state=round(h, 13))
    picture = Picture("lstm-gru", "One time step of one GRU unit", sentence, wide, records, narrow=narrow)
    note = "The GRU's reset gate is not drawn. It only helps to compute the candidate, which you set by hand here."
    return _alone(picture, sentence, note, worked.gru_step(s, h))


VIEWS = {
    "cell": View("Cell", lambda s: at_once(lambda: cell_board(s)), pinnable=False),
    "highway": View(
        "Gradient highway",
        lambda s: at_once(lambda: highway_board(s)),
        pinnable=False,
        task="A gradient goes back through T steps of an LSTM, and of a plain RNN. How much of it arrives at step 0?",
    ),
    "whole": View(
        "Whole gradient",
        drawn_from(whole_board, experiment.gradients),
        task="In a real LSTM, the gradient also goes back through the gates. How close is the product of the forget "
        "gates to the whole gradient?",
    ),
    "gru": View(
        "GRU",
        lambda s: at_once(lambda: gru_board(s)),
        pinnable=False,
        task="A GRU has no cell state. One update gate mixes its old hidden state with the candidate. Set it by hand.",
    ),
}
