"""The boards of the gates lesson."""

import math
from base64 import b64encode
from dataclasses import dataclass
from html import escape

import numpy as np

from rnnviz.charts.board import Board, Chart, Json, View, drawn_from, noticed
from rnnviz.charts.curves import median_and_range, training_chart, updates_made
from rnnviz.charts.heatmap import colour_scale
from rnnviz.charts.marks import Rule, label
from rnnviz.charts.theme import CELL_COLOURS, GATE_COLOURS, GREY, faded
from rnnviz.core.arrays import Array
from rnnviz.core.notation import counted, fixed, percent, value_of
from rnnviz.lessons.gates import experiment
from rnnviz.lessons.gates.cell_diagram import LETTERS, diagram
from rnnviz.lessons.gates.experiment import LAST, SOLVED, TASKS, Result, Settings

ORDER = ("forget", "input", "update", "reset", "candidate", "output", "cell", "hidden")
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
    traces: list[Json] = []
    layout: Json = {"annotations": [], "margin": {"l": 44, "r": 2, "t": 0, "b": 28}}
    for index, name in enumerate(names):
        row, column = divmod(index, 2)
        values, colour = result.activations[name], GATE_COLOURS[name]
        reach = math.ceil(np.abs(values[-1]).max()) or 1
        tag = str(index + 1) if index else ""
        across, up = [0.52 * column, 0.52 * column + 0.48], [1 - (row + 1) / rows, 1 - (row + 0.09 * rows) / rows]
        bottom = row == rows - 1
        letters = {"tickvals": list(range(1, steps + 1)), "ticktext": list(result.symbols)} if steps <= 40 else {}
        plain = {
            "fixedrange": True,
            "showgrid": False,
            "zeroline": False,
            "showline": True,
            "mirror": True,
            "linecolor": GREY,
        }
        layout[f"xaxis{tag}"] = {
            **plain, **letters, "domain": across, "anchor": f"y{tag}", "showticklabels": bottom, "tickangle": 0,
            "range": [0.5, steps + 0.5], "ticks": "",
        }  # fmt: skip
        layout[f"yaxis{tag}"] = {
            **plain, "domain": up, "anchor": f"x{tag}", "showticklabels": not column, "tickvals": [1, units],
            "range": [units + 0.5, 0.5], "title": {"text": "unit" * (not column), "standoff": 2},
        }  # fmt: skip
        above = {"y": up[1], "xref": "paper", "yref": "paper", "yanchor": "bottom"}
        layout["annotations"] += [
            label(f"<b>{TITLES[name]}</b>", x=across[0], xanchor="left", font={"size": 16}, **above),
            label(scale_key(name, reach), x=across[1], xanchor="right", **above),
        ]

        traces.append({
            "type": "heatmap", "name": name, "x": np.arange(1, steps + 1), "y": np.arange(1, units + 1),
            "z": values[-1].T, "xaxis": f"x{tag}", "yaxis": f"y{tag}", "zmin": -reach * (name in SIGNED), "zmax": reach,
            "colorscale": colour_scale(colour, name in SIGNED, GREY), "showscale": False,
            "hovertemplate": f"{name}, step %{{x}}, unit %{{y}}: %{{z:.3f}}<extra></extra>",
        })  # fmt: skip
    layout["annotations"].append(
        label(
            "step", x=0, y=0, xref="paper", yref="paper", xanchor="right", yanchor="top", xshift=-8, font={"size": 16}
        )
    )
    summary = f"Heatmaps of {', '.join(names)} for {counted(units, 'unit')} over {counted(steps, 'step')}."
    return Chart("heatmaps", "", summary, traces, layout)


def player(settings: Settings, result: Result, unit: int) -> Player:
    names, asked = TASKS[settings.task].answer_names, np.isfinite(result.right_answer)

    def spelled(answers: Array) -> list[str]:
        return [names[int(answer)] if is_asked else "" for answer, is_asked in zip(answers, asked, strict=True)]

    return Player(
        run=str(experiment.recipe(settings, settings.seed)),
        symbols=result.symbols,
        trained_for=result.trained_for,
        values={
            name: b64encode(values.astype("<f4").tobytes()).decode() for name, values in result.activations.items()
        },
        units=settings.hidden,
        first_unit=unit,
        answers=[spelled(answers) for answers in result.answer],
        right_answers=spelled(result.right_answer),
    )


def worked(settings: Settings) -> str:
    def gate(letter: str, squash: str = "σ", scale: str = "") -> str:
        recurrent = f"W<sub>h{letter}</sub>·h<sub>t−1</sub>"
        inner = f"r ⊙ ({recurrent} + b′)" if scale else recurrent
        return f"{letter} = {squash}({inner} + W<sub>x{letter}</sub>·x<sub>t</sub> + b<sub>{letter}</sub>)"

    if settings.cell == "gru":
        return f"<p>{gate('u')}, and r likewise</p><p>{gate('g', 'tanh', 'reset')}</p>"
    candidate = f"{gate('g', 'tanh')} <small>the candidate, also written c̃</small>"
    return f"<p>{gate('f')}, and i and o likewise</p><p>{candidate}</p>"


def with_skipped(settings: Settings, result: Result, sentence: str) -> str:
    """The sentence, after what became of any typed symbols that the task does not have."""
    task, more = TASKS[settings.task], " …" * (len(result.skipped) > 20)
    notice = result.skipped and f"Skipped as unknown: {' '.join(result.skipped[:20])}{more}."
    instead = ", so the network reads the task's example" * (result.symbols == task.example)
    return noticed(notice, sentence, f"This task has only “{' '.join(task.alphabet)}”{instead}.")


def inside_board(settings: Settings, result: Result) -> Board:
    task, roles = TASKS[settings.task], result.roles
    unit, (right, asked) = int(roles["explained"].argmax()), experiment.score(result)
    memory, gate = ("cell state", "forget") if settings.cell == "lstm" else ("state", "update")
    sentence = (
        f"After {counted(int(result.trained_for[-1]), 'update')} it gets <b>{right} of {asked}</b> right. "
        if asked
        else ""
    ) + (
        f"<b>Unit {unit + 1}</b>'s {memory} follows {task.remembered} best (R² = {fixed(roles['explained'][unit])}); "
        f"its {gate} gate averages <b>{fixed(roles['keeps'][unit])}</b>"
    )
    if "keeps_at_fresh_start" in roles:
        sentence += f" between letters and <b>{fixed(roles['keeps_at_fresh_start'][unit])}</b> on a new one"
    note = escape(task.rule) + ("" if asked else " This sequence asks nothing.")
    return Board(
        [player(settings, result, unit), heatmaps(result), Diagram(diagram(settings.cell))],
        '"player player" auto "heatmaps diagram" 1fr / 3fr 2fr',
        with_skipped(settings, result, f"{sentence}."),
        note,
        worked(settings),
    )


def training_board(settings: Settings, result: Result) -> Board:
    task, colour, final = TASKS[settings.task], CELL_COLOURS[settings.cell], experiment.final_accuracy(result)
    shares = experiment.answer_shares(task)
    made, solved = updates_made(result.accuracy), sum(value_of(fixed(each, 3)) >= SOLVED for each in final)
    reaches = "Accuracy reaches" if made == settings.updates else f"At update {made:,}, accuracy is"
    commonest = Rule(float(shares.max()), "the commonest answer", below=True)
    return Board(
        [
            training_chart("accuracy", result.accuracy, LAST, colour, commonest),
            training_chart(
                "loss", result.loss, LAST, colour, Rule(-np.sum(shares * np.log(shares)), "ignoring the input")
            ),
        ],
        '"accuracy loss" 1fr / 1fr 1fr',
        f"{reaches} {median_and_range(final, 3)}. "
        f"<b>{solved} of {len(final)}</b> solve the task, at {percent(SOLVED)} or more.",
        f"{escape(task.rule)} An update is 16 new sequences of {task.steps} symbols. "
        f"Each figure, and each point of a curve, is a mean over the last {LAST} updates.",
        worked(settings),
    )


VIEWS = {
    "inside": View("Inside the cell", drawn_from(inside_board, lambda s: experiment.plan(s.but(seeds=1))), False),
    "training": View("Training, over seeds", drawn_from(training_board, experiment.plan)),
}
