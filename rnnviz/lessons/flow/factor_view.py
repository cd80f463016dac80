"""What one step back multiplies the gradient by, in each network: a formula, and a bar for its measured size."""

from collections.abc import Sequence
from typing import NamedTuple

from rnnviz.charts.board import Board, Picture
from rnnviz.charts.drawing import part, patch, sub, svg, text, wire
from rnnviz.charts.theme import CELL_COLOURS, GREY
from rnnviz.charts.veil import stand_in, veiled, veiled_label
from rnnviz.core.notation import against_one, counted, fixed
from rnnviz.core.plan import Plan
from rnnviz.lessons.flow import experiment, wording
from rnnviz.lessons.flow.experiment import ComparisonSettings as Settings
from rnnviz.lessons.flow.experiment import Result

LONGEST_BAR = 1.1  # a larger factor is drawn as this one


class Row(NamedTuple):
    key: str
    name: str
    cause: str
    factor: float
    verdict: str


def _cause(key: str, result: Result) -> str:
    if key == "rnn":
        return f"Jacobian: diag(1 − {sub('h', 't')}²)·{sub('W', 'hh')}"
    mean = veiled_label(f", on average {fixed(result.mean_forget_gate)}")
    return f"mostly the {'update' if key == 'gru' else 'forget'} gate{mean}"


def _wide(rows: list[Row], back: int) -> str:
    left, one, pitch = 430, 470, 225 / len(rows)
    shapes = [
        text(20, 16, "The network, and its factor", 20, "start", bold=True),
        text(left, 16, "The share kept at each step back", 20, "start", bold=True),
        text(1090, 16, f"After {counted(back, 'step')}", 20, bold=True),
        wire([(left, 38), (left, 272), (left + one, 272)], GREY, 1.5),
        wire([(left + one, 38), (left + one, 272)], GREY, 1.5, dashed=True),
        text(left, 290, "0"),
        text(left + one, 290, "1: nothing is lost"),
    ]
    for at, row in enumerate(rows):
        y, length = 42 + pitch * (at + 0.5), one * min(row.factor, LONGEST_BAR)
        inside = (left + length - 10, "end") if length > 110 else (left + length + 10, "start")
        shapes.append(
            part(
                row.key,
                text(20, y - 13, row.name, 22, "start", bold=True),
                text(20, y + 13, row.cause, 20, "start"),
                veiled(
                    patch(left + length / 2, y, length, 42, CELL_COLOURS[row.key], 0.6),
                    text(inside[0], y, f"× {against_one(row.factor, 2)}", 24, inside[1], bold=True),
                    text(1090, y, row.verdict, 24, bold=True),
                ),
                stand_in(text(left + 10, y, "× ?", 24, "start", bold=True), text(1090, y, "?", 24, bold=True)),
            )
        )
    return svg(1200, 305, *shapes)


def _narrow(rows: list[Row]) -> str:
    one, pitch, shapes = 190, 264 / len(rows), []
    for at, row in enumerate(rows):
        y, length = pitch * (at + 0.5), one * min(row.factor, LONGEST_BAR)
        shapes.append(
            part(
                row.key,
                text(4, y - 21, row.name, 15, "start", bold=True),
                text(4, y - 3, row.cause, 14, "start"),
                patch(4 + one / 2, y + 19, one, 18, GREY, 0.2),
                veiled(
                    patch(4 + length / 2, y + 19, length, 18, CELL_COLOURS[row.key]),
                    text(218, y + 19, f"× {against_one(row.factor, 2)}: {row.verdict}", 14, "start", bold=True),
                ),
            )
        )
    return svg(360, 266, *shapes)


def factor_board(settings: Settings, results: dict[str, Result]) -> Board:
    rows = [
        Row(
            key,
            wording.full_name(key, settings),
            _cause(key, result),
            result.decay_per_step,
            wording.verdict(result.log10_input_gradient[0]),
        )
        for key, result in results.items()
    ]
    focus, name = wording.rival(settings)
    plain, other = (against_one(results[key].decay_per_step, 2) for key in ("rnn", focus))
    sentence = (
        f"Each step back multiplies the gradient by about <b>{plain}</b> in the RNN, "
        f"and by about <b>{other}</b> in the {name}."
    )
    records: list[Sequence[object]] = [["network", "kept per step"], *([row.name, row.factor] for row in rows)]
    title = "What one step back does to the gradient"
    picture = Picture("factor", title, sentence, _wide(rows, settings.steps - 1), records, narrow=_narrow(rows))
    note = (
        "Each bar is an average over the steps of one untrained network, with the loss on its last state. "
        "An LSTM also passes some gradient through its weights."
    )
    return Board([picture], '"factor" 1fr / 1fr', sentence, note, wording.worked(settings, results))


def factor_plan(settings: Settings) -> Plan[Board]:
    fitted = settings.but(loss="last", seeds=1, steps=max(settings.steps, 2))  # a factor lies between two inputs
    return experiment.main_comparison(fitted).then(lambda results: factor_board(fitted, results))
