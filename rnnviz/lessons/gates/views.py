"""The boards of the gates lesson."""

import math
from base64 import b64decode, b64encode
from dataclasses import dataclass, replace
from html import escape

import numpy as np

from rnnviz.charts.board import Board, Chart, Json, View, drawn_from
from rnnviz.charts.curves import median_and_range, training_chart, updates_made
from rnnviz.charts.heatmap import colour_scale
from rnnviz.charts.marks import Rule, label
from rnnviz.charts.theme import CELL_COLOURS, GATE_COLOURS, GREY, faded
from rnnviz.charts.veil import given
from rnnviz.core.arrays import Array
from rnnviz.core.notation import counted, fixed, percent, value_of
from rnnviz.core.plan import Plan
from rnnviz.lessons.gates import experiment
from rnnviz.lessons.gates.cell_diagram import LETTERS, diagram
from rnnviz.lessons.gates.experiment import LAST, SOLVED, TASKS, Result, Settings
from rnnviz.lessons.gates.memory_view import memory_board
from rnnviz.lessons.gates.unit_views import leak_board, unit_board
from rnnviz.lessons.gates.wording import (
    STATE,
    best_unit,
    gate_equations,
    score_sentence,
    spelled_answers,
    with_skipped,
    worked,
)

ORDER = ("forget", "input", "update", "reset", "candidate", "output", "cell", "hidden")
MOST_LETTERS = 24  # that fit under a heatmap; a longer sequence gets step numbers
SIGNED = ("candidate", "cell", "hidden")
TITLES = {name: f"{name} {letter}" for name, letter in LETTERS.items()} | {"cell": "cell c", "hidden": "hidden h"}


@dataclass(frozen=True)
class Player:
    """Every value that playback can show, so that the browser computes none."""

    run: str  # the same while the training is the same
    symbols: str
    trained_for: Array
    values: dict[str, str]  # [snapshot, t, unit] as base64 of little-endian float32
    units: int
    first_unit: int
    answers: list[list[str]]  # [snapshot][t], empty where nothing is asked
    right_answers: list[str]
    name: str = "player"
    kind: str = "player"

    def lighter(self) -> "Player":
        """With the last snapshot only, for a drag. All of them at every stop would be too much to send."""
        size = 4 * len(self.symbols) * self.units
        values = {name: b64encode(b64decode(text)[-size:]).decode() for name, text in self.values.items()}
        return replace(self, trained_for=self.trained_for[-1:], values=values, answers=self.answers[-1:])


@dataclass(frozen=True)
class Diagram:
    svg: str
    title: str = "One unit, one step"
    name: str = "diagram"
    kind: str = "diagram"


def scale_key(name: str, reach: float) -> str:
    """A colour scale as a line of text. Six colour bars would leave no room for the maps."""
    colour = GATE_COLOURS[name]
    shades = [GREY, faded(GREY, 0.5)] * (name in SIGNED) + [faded(colour, share) for share in (0.08, 0.5, 1)]
    squares = "".join(f'<span style="color:{shade}">■</span>' for shade in shades)
    return f"{f'−{reach:g}' if name in SIGNED else 0} {squares} {reach:g}"


def heatmaps(result: Result) -> Chart:
    names = [name for name in ORDER if name in result.activations]
    rows, (_, steps, units) = len(names) // 2, result.activations["hidden"].shape
    lettered = steps <= MOST_LETTERS
    letters = {"tickvals": list(range(1, steps + 1)), "ticktext": list(result.symbols), "tickfont": {"size": 14}}
    traces: list[Json] = []
    layout: Json = {"annotations": [], "margin": {"l": 44, "r": 2, "t": 0, "b": 28}}
    for index, name in enumerate(names):
        row, column = divmod(index, 2)
        values, colour = result.activations[name], GATE_COLOURS[name]
        reach = math.ceil(np.abs(values[-1]).max()) or 1
        tag = str(index + 1) if index else ""
        across, up = [0.52 * column, 0.52 * column + 0.48], [1 - (row + 1) / rows, 1 - (row + 0.11 * rows) / rows]
        bottom = row == rows - 1
        plain = {
            "fixedrange": True,
            "showgrid": False,
            "zeroline": False,
            "showline": True,
            "mirror": True,
            "linecolor": GREY,
        }
        layout[f"xaxis{tag}"] = {
            **plain, **(letters if lettered else {}), "domain": across, "anchor": f"y{tag}", "showticklabels": bottom,
            "tickangle": 0, "range": [0.5, steps + 0.5], "ticks": "",
        }  # fmt: skip
        layout[f"yaxis{tag}"] = {
            **plain, "domain": up, "anchor": f"x{tag}", "showticklabels": not column, "tickvals": [1, units],
            "range": [units + 0.5, 0.5], "title": {"text": "unit" * (not column), "standoff": 2},
        }  # fmt: skip
        above = {"y": up[1], "xref": "paper", "yref": "paper", "yanchor": "bottom"}
        layout["annotations"] += [
            label(f"<b>{TITLES[name]}</b>", x=across[0], xanchor="left", **above),
            label(scale_key(name, reach), x=across[1], xanchor="right", **above),
        ]

        traces.append({
            "type": "heatmap", "name": name, "x": np.arange(1, steps + 1), "y": np.arange(1, units + 1),
            "z": values[-1].T, "xaxis": f"x{tag}", "yaxis": f"y{tag}", "zmin": -reach * (name in SIGNED), "zmax": reach,
            "colorscale": colour_scale(colour, name in SIGNED, GREY), "showscale": False,
            "hovertemplate": f"{name}, step %{{x:d}}, unit %{{y}}: %{{z:.3f}}<extra></extra>",
        })  # fmt: skip
    layout["annotations"].append(
        label(
            "input" if lettered else "step",
            x=0,
            y=0,
            xref="paper",
            yref="paper",
            xanchor="right",
            yanchor="top",
            xshift=-4,
        )
    )
    layout["annotations"] = [*map(given, layout["annotations"])]
    summary = f"Heatmaps of {', '.join(names)} for {counted(units, 'unit')} over {counted(steps, 'step')}."
    return Chart("heatmaps", "", summary, traces, layout)


def player(settings: Settings, result: Result, unit: int) -> Player:
    return Player(
        run=str(experiment.recipe(settings, settings.seed)),
        symbols=result.symbols,
        trained_for=result.trained_for,
        values={
            name: b64encode(values.astype("<f4").tobytes()).decode() for name, values in result.activations.items()
        },
        units=settings.hidden,
        first_unit=unit,
        answers=[spelled_answers(settings, result, answers) for answers in result.answer],
        right_answers=spelled_answers(settings, result, result.right_answer),
    )


def inside_board(settings: Settings, result: Result) -> Board:
    task, unit = TASKS[settings.task], best_unit(result)
    sentence = (
        f"{score_sentence(result)} The {STATE[settings.cell]} of <b>unit {unit + 1}</b> follows {task.remembered} "
        f"best: the match (R²) is <b>{percent(result.roles['explained'][unit])}</b>."
    )
    return Board(
        [player(settings, result, unit), heatmaps(result), Diagram(diagram(settings.cell))],
        '"player player" auto "heatmaps diagram" 1fr / 1.15fr 1fr',
        with_skipped(settings, result, sentence),
        f"Task: {escape(task.rule)}",
        worked(settings, result, [int(np.isfinite(result.right_answer).argmax())]),
    )


def training_board(settings: Settings, result: Result) -> Board:
    task, colour, final = TASKS[settings.task], CELL_COLOURS[settings.cell], experiment.final_accuracy(result)
    shares = experiment.answer_shares(task)
    made, solved = updates_made(result.accuracy), sum(value_of(fixed(each, 3)) >= SOLVED for each in final)
    finished = made == experiment.planned_updates(settings)
    reaches = "Accuracy reaches" if finished else f"At update {made:,}, accuracy is"
    commonest = Rule(float(shares.max()), "baseline: always the most common answer", below=True)
    return Board(
        [
            training_chart("accuracy", result.accuracy, LAST, colour, commonest),
            training_chart(
                "loss", result.loss, LAST, colour, Rule(-np.sum(shares * np.log(shares)), "baseline: ignore the input")
            ),
        ],
        '"accuracy loss" 1fr / 1fr 1fr',
        f"{reaches} {median_and_range(final, 3)}. "
        f"<b>{solved} of {len(final)}</b> runs solve the task, which means an accuracy of {percent(SOLVED)} or more.",
        f"Task: {escape(task.rule)} Each point is a mean over {LAST} updates.",
        gate_equations(settings.cell),
    )


def first_run(settings: Settings) -> Plan[Result]:
    return experiment.plan(settings.but(seeds=1))


VIEWS = {
    "inside": View("All gates", drawn_from(inside_board, first_run), False),
    "unit": View("One unit", drawn_from(unit_board, first_run), False),
    "memory": View("All units", drawn_from(memory_board, first_run), False),
    "leak": View("Kept and added", drawn_from(leak_board, first_run), False),
    "training": View(
        "Training curves",
        drawn_from(training_board, experiment.plan),
        task="Several networks learn the same task, each from its own random start. Do they all solve it?",
    ),
}
