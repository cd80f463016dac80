"""The boards of the memory lesson."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rnnviz.charts import marks
from rnnviz.charts.board import Board, Chart, Json, View, drawn_from
from rnnviz.charts.equations import coloured, equation
from rnnviz.charts.film import filmed
from rnnviz.charts.heatmap import category_axis, heatmap
from rnnviz.charts.marks import Rule, axis, count_axis, extent, frame, line, log_axis, power_axis
from rnnviz.charts.theme import BLUE, CELL_COLOURS, DESIGN_COLOURS, INK, SKY, faded
from rnnviz.charts.veil import given, veiled_html
from rnnviz.core.arrays import Array, median
from rnnviz.core.notation import counted, exact, fixed, from_log10, percent
from rnnviz.core.plan import Plan
from rnnviz.lessons.memory import experiment
from rnnviz.lessons.memory.experiment import GROUPS, Race, Settings
from rnnviz.lessons.memory.task_view import task_height, task_picture
from rnnviz.lessons.memory.trials import FINISH_LINE, SMOOTHING, Attempt, smoothed

COLOURS = CELL_COLOURS | DESIGN_COLOURS | {"orthogonal": "#7565d6", "chrono": SKY}
LENGTHS = (5, 10, 15, 20, 30, 50)
SOLVED = f"A run has solved the task when its loss falls below {percent(FINISH_LINE)} of the loss of guessing."


def name_of(settings: Settings, variant: str) -> str:
    names = {"orthogonal": "orthogonal RNN", "biased": f"LSTM, forget bias {exact(settings.forget_bias)}"}
    names |= {"lstm": "default LSTM", "chrono": "LSTM, chrono", "attention": "attention"}
    return names.get(variant, variant.upper())


def listed(names: Sequence[str]) -> str:
    """Names in bold. Some have a comma of their own."""
    *others, last = (f"<b>{name}</b>" for name in names)
    return f"{' · '.join(others)} and {last}" if others else last


def worked(settings: Settings) -> str:
    steps, symbols, bias = settings.steps, settings.symbols, exact(settings.forget_bias)
    baseline = {
        "recall": [r"= \ln 4"],
        "adding": [r"= \operatorname{Var}(u_1 + u_2)", "= 1/12 + 1/12"],
        "copy": [r"= n \ln 8 / (T + 2n)", rf"= {symbols} \cdot \ln 8 / ({steps} + {2 * symbols})"],
    }[settings.task]
    task, far = experiment.task_of(settings), experiment.distance(settings)
    lines = [equation(r"\text{loss of guessing}", *baseline, f"= {fixed(task.baseline, 4)}")]
    if "lstm" in GROUPS[settings.entrants]:
        kept = -math.log10(1 + math.exp(-settings.forget_bias))
        lines += [
            equation(
                coloured(rf"\sigma(0)^{{{far}}}", "lstm"),
                f"= {from_log10(far * math.log10(0.5), 2)}",
                caption="About this much gradient passes the default LSTM's forget gates, before training.",
            ),
            equation(
                coloured(rf"\sigma({bias})^{{{far}}}", "biased"),
                f"= {from_log10(far * kept, 2)}",
                caption=f"This much passes with a forget-gate bias of {bias}.",
            ),
            equation(
                coloured("b_f", COLOURS["chrono"]),
                r"= \ln u, \quad b_i = -b_f",
                caption=f"Chrono initialization draws u between 1 and {task.steps - 1} for each unit.",
            ),
        ]
    if "cnn" in GROUPS[settings.entrants]:
        field = f"= 2^{{{settings.layers}}}", f"= {experiment.receptive_field(settings)}"
        name = coloured(r"\text{receptive field}", "cnn")
        lines.append(equation(name, *field, caption=f"The task needs {counted(far + 1, 'step')}."))
    return "".join(lines)


def times_solved(runs: Sequence[Attempt]) -> list[float]:
    return [run.solved_at for run in runs if not math.isnan(run.solved_at)]


def ranked(runs: Sequence[Attempt]) -> list[Attempt]:
    """First to finish first; then those that did not, by their last loss."""
    return sorted(runs, key=lambda run: (np.nan_to_num(run.solved_at, nan=math.inf), run.loss[-SMOOTHING:].sum()))


def learning_curve(run: Attempt) -> tuple[Array, Array]:
    updates = np.unique(np.linspace(1, len(run.loss), min(len(run.loss), 80)).round().astype(int))
    return updates, smoothed(run.loss)[updates - 1].round(5)


def loss_axis(title: str, baseline: float, curves: Sequence[Array]) -> Json:
    """From 0 to a little above the loss with no memory, or as far as it takes to show each curve's second half."""
    level = max(float(np.median(curve[len(curve) // 2 :])) for curve in curves)
    if level <= 3 * baseline:
        return axis(title, 0, baseline * marks.rung(1.1 * level / baseline, (1.3, 2, 3.3)))
    return log_axis(title, FINISH_LINE * baseline / 3, 1.5 * extent(curves)[1])


def curves_chart(settings: Settings, race: Race, sentence: str) -> Chart:
    thin, thick = [], []
    for variant, runs in race.items():
        name, colour = name_of(settings, variant), COLOURS[variant]
        others = [learning_curve(run) for run in ranked(runs)]
        meta = marks.unaffected_by(
            "entrants", *["forget_bias"] * (variant != "biased"), *["layers"] * (variant != "cnn")
        )
        width = 8 if variant == "gru" else 3.5  # so that it shows under the LSTM where both are guessing
        thick.append(line(name, *others.pop(len(runs) // 2), colour, width, mode="lines", showlegend=False, meta=meta))
        if others:
            x, y = marks.joined(others).values()
            style: Json = {"mode": "lines", "meta": None, "showlegend": False, "legendgroup": name}
            thin.append(line(f"{name}, other seeds", x, y, faded(colour, 0.55), 1.2, **style))
    task = experiment.task_of(settings)
    y_axis = loss_axis(
        "cross-entropy loss" if task.classify else "squared error", task.baseline, [trace["y"] for trace in thick]
    )
    levels = {"guessing": task.baseline, "solved": FINISH_LINE * task.baseline}
    rules, margin = [Rule(at, text) for text, at in levels.items()], {"l": 74, "r": 70, "t": 8, "b": 50}
    layout = frame(count_axis("training update", 0, settings.updates), y_axis, rules, margin=margin)
    for note in layout["annotations"]:  # in the margin, clear of the curves
        note.update(x=1, xanchor="left", yanchor="middle", align="left")
    return Chart("curves", "Loss in training (thick: the median run)", sentence, thin + thick, layout)


def finish_chart(settings: Settings, race: Race, sentence: str) -> Chart:
    """A lane for each variant, which is also the key to the colours."""
    variants, traces, notes = GROUPS[settings.entrants], [], []
    for lane, variant in enumerate(variants):
        name, runs = name_of(settings, variant), race.get(variant, ())
        times, in_so_far = times_solved(runs), sum(run.finished or not math.isnan(run.solved_at) for run in runs)
        colour, level = COLOURS[variant], np.array([lane, lane])
        trying = max((len(run.loss) for run in runs if math.isnan(run.solved_at)), default=0)
        for end, width, dash in ((trying, 3, "dot"), (max(times, default=0), 6, "solid")):
            style: Json = {"mode": "lines", "meta": None, "showlegend": False, "hoverinfo": "skip"}
            traces.append(line(name, np.array([0, end]), level, colour, width, dash, **style))
        marker = {"size": 14, "color": colour, "line": {"width": 1.5, "color": INK}}
        dots = {"x": times, "y": [lane] * len(times), "marker": marker, "showlegend": False, "hoverinfo": "x"}
        traces.append({"type": "scatter", "mode": "markers", "name": f"{name}, solved", **dots})
        score = f"{len(times)} of {in_so_far}" if in_so_far else "…"
        place = {"xref": "paper", "y": lane, "font": {"size": 14}}
        notes.append(given(marks.label(name, x=0, xanchor="right", **place)))
        notes.append(marks.label(f"<b>{score}</b>" if times else score, x=1, xanchor="left", **place))
    lanes = {"range": [len(variants) - 0.5, -0.5], "visible": False, "fixedrange": True}
    margin = {"l": 135, "r": 50 + 18 * (settings.seeds > 9), "t": 8, "b": 50}
    layout = frame(count_axis("training update", 0, settings.updates), lanes, notes=notes, margin=margin)
    return Chart("finish", "When each run solved the task", sentence, traces, layout)


def race_sentence(settings: Settings, race: Race) -> str:
    finished = sum(run.finished for runs in race.values() for run in runs)
    if finished < (planned := settings.seeds * len(GROUPS[settings.entrants])):
        return f"The race is not decided, with {finished} of {counted(planned, 'run')} finished."
    middle = {variant: ranked(runs)[len(runs) // 2].solved_at for variant, runs in race.items()}
    solvers = {variant: update for variant, update in middle.items() if not math.isnan(update)}
    never = [name_of(settings, variant) for variant, runs in race.items() if not times_solved(runs)]
    if len(never) == len(race):
        return f"<b>No network</b> solves the task in {counted(settings.updates, 'update')}."
    sentence = "No network solves the task in most of its runs."
    if solvers:
        fastest = min(solvers, key=solvers.__getitem__)
        updates = counted(int(solvers[fastest]), "update")
        sentence = f"The fastest to learn is <b>{name_of(settings, fastest)}</b>, in {updates}."
    return f"{sentence} Every run of {listed(never)} fails." if never else sentence


def race_note(race: Race) -> str:
    died = sum(run.died for runs in race.values() for run in runs)
    return SOLVED + veiled_html(f" {counted(died, 'run')} diverged.") * bool(died)


def race_board(settings: Settings, race: Race) -> Board:
    sentence = race_sentence(settings, race)
    return Board(
        [task_picture(settings), curves_chart(settings, race, sentence), finish_chart(settings, race, sentence)],
        f'"stream stream" {task_height(settings)} "curves finish" 1fr / 1fr 1fr',
        sentence,
        f"{race_note(race)} The conclusion uses the median run.",
        worked(settings),
    )


def learning_board(settings: Settings, race: Race) -> Board:
    """The learning curves alone, with a legend."""
    sentence = race_sentence(settings, race)
    chart = curves_chart(settings, race, sentence)
    medians = [trace | {"showlegend": True} for trace in chart.data if trace["meta"]]
    return Board(
        [task_picture(settings), replace(chart, title="Loss (lower is better)", data=medians)],
        f'"stream" {task_height(settings)} "curves" 1fr / 1fr',
        sentence,
        f"{race_note(race)} Each curve is the median run of {settings.seeds}.",
        worked(settings),
    )


def lengths_plan(settings: Settings) -> Plan[Board]:
    lengths, variants = sorted({*LENGTHS, settings.steps}), GROUPS[settings.entrants]
    names, field = [name_of(settings, variant) for variant in variants], experiment.receptive_field(settings)

    def board(solved: dict[tuple[str, int], list[bool]]) -> Board:
        cells = [[solved.get((variant, steps), []) for steps in lengths] for variant in variants]
        shares = np.array([[np.mean(runs) if runs else np.nan for runs in row] for row in cells])
        sentence = "Each cell counts networks trained from scratch. They appear as they finish."
        if not np.isnan(shares).any():
            sentence = lengths_sentence(names, lengths, shares)
        across, down = category_axis("length T", list(map(str, lengths))), category_axis("network", names, flipped=True)
        title = f"Runs that solve {settings.task} within {counted(settings.updates, 'update')}"
        chart = heatmap("lengths", title, sentence, shares, across, down, "share of runs", limits=(0, 1))
        chart.data[0].update(
            text=[[f"{sum(runs)}/{len(runs)}" if runs else "" for runs in row] for row in cells],
            texttemplate="%{text}", textfont={"color": INK, "size": 17}, xgap=3, ygap=3,
            colorscale=[[0, faded(BLUE, 0.04)], [1, faded(BLUE, 0.7)]],
        )  # fmt: skip
        within = sum(experiment.distance(settings.model_copy(update={"steps": steps})) < field for steps in lengths)
        note = SOLVED
        if "cnn" in variants and within:
            row = variants.index("cnn")
            corners = {"x0": -0.5, "x1": within - 0.5, "y0": row - 0.5, "y1": row + 0.5}
            chart.layout["shapes"].append(given({"type": "rect", "line": {"color": INK, "width": 3}, **corners}))
            note += f" The box marks the CNN's receptive field of {field}."
        return Board([chart], '"lengths" 1fr / 1fr', sentence, note, worked(settings))

    return experiment.by_length(settings, lengths).then(board)


def lengths_sentence(names: Sequence[str], lengths: Sequence[int], shares: Array) -> str:
    mostly = shares > 0.5
    if not mostly.any():
        return "No network solves any of these lengths in most of its runs."
    last = np.flatnonzero(mostly.any(axis=0))[-1]
    best = listed([name for name, solves in zip(names, mostly[:, last], strict=True) if solves])
    return (
        f"{mostly[:, 0].sum()} of {len(names)} networks solve length {lengths[0]} in most runs. "
        f"Length {lengths[last]} is still solved by {best}."
    )


def gradient_board(settings: Settings, race: Race) -> Board:
    updates, far = experiment.snapshot_updates(settings), experiment.distance(settings)
    # [snapshot, steps back]
    gradients = {name: median(experiment.latest_gradients(runs, updates))[:, ::-1] for name, runs in race.items()}
    back = np.arange(experiment.task_of(settings).steps)
    # The axis reaches down to some of each variant's history, and up to all of it.
    strongest = extent([[0], [rows[:, far].max() for rows in gradients.values()]])[0]
    highest = extent([[0], *(rows[:, far] for rows in gradients.values())])[1]
    y_axis = power_axis(
        "gradient (log axis)", -marks.rung(-1.05 * strongest, (10, 20, 40, 80)), max(2.5, 1.05 * highest)
    )
    rules = [Rule(experiment.receptive_field(settings) - 1, "end of the CNN's view", 0.02, upright=True)] * (
        "cnn" in race
    )
    by_distance = frame(
        count_axis("steps back from the answer", 0, back[-1]), y_axis, [rule for rule in rules if rule.at < back[-1]]
    )

    def trace(variant: str, x: Array, y: Array, **style: Any) -> Json:
        return line(name_of(settings, variant), x, y.round(3), COLOURS[variant], mode="lines", **style)

    def while_training(variant: str) -> Json:
        going = updates <= max(max(run.log10_input_gradient) for run in race[variant])
        return trace(variant, updates[going], gradients[variant][going, far], showlegend=False)

    history = [while_training(variant) for variant in race]

    def still(snapshot: int) -> Board:
        known = {
            variant: gradients[variant][snapshot]
            for variant, runs in race.items()
            if all(run.finished or updates[snapshot] in run.log10_input_gradient for run in runs)
        }
        reaching = {name_of(settings, variant): float(row[far]) for variant, row in known.items()}
        sentence = gradient_sentence(int(updates[snapshot]), far, reaching)
        profile = [trace(variant, back, row) for variant, row in known.items()]
        by_update = frame(
            count_axis("update", 0, settings.updates), y_axis, [Rule(updates[snapshot], "", upright=True)]
        )
        return Board(
            [
                Chart("distance", "Gradient at each input", sentence, profile, by_distance),
                Chart("history", f"{counted(far, 'step')} back, during training", sentence, history, by_update),
            ],
            '"distance history" 1fr / 1.7fr 1fr',
            sentence,
            f"Each curve is the median of {counted(settings.seeds, 'run')}. A stopped run keeps its last value.",
            worked(settings),
        )

    labels = [f"after {counted(update, 'update')}" for update in updates.tolist()]
    return filmed([still(snapshot) for snapshot in range(len(updates))], labels, start=0)


def gradient_sentence(update: int, far: int, reaching: dict[str, float]) -> str:
    if not reaching:
        return f"Training has not reached update {update:,}."
    when = f"After {counted(update, 'update')}" if update else "Before training"
    alive = sorted((name for name in reaching if math.isfinite(reaching[name])), key=reaching.__getitem__)
    if not alive:
        return f"{when}, the gradient {counted(far, 'step')} back is exactly 0."
    ends = [f"<b>{from_log10(reaching[name], 2)}</b> ({name})" for name in dict.fromkeys([alive[0], alive[-1]])]
    zero = [name for name in reaching if reaching[name] == -math.inf]
    blind = f" It is exactly 0 for {' · '.join(zero)}." if zero else ""
    verb = "ranges from" if len(ends) > 1 else "is"
    return f"{when}, the gradient {counted(far, 'step')} back {verb} {' to '.join(ends)}.{blind}"


VIEWS = {
    "race": View("Every run", drawn_from(race_board, experiment.side_by_side)),
    "learning": View("Learning curves", drawn_from(learning_board, experiment.side_by_side)),
    "gradient": View(
        "Gradient against distance",
        drawn_from(gradient_board, experiment.in_turn),
        pinnable=False,
        task="Each network gives its answer at the last step. How much does that answer depend on each earlier input?",
    ),
    "lengths": View("Every length", lengths_plan, pinnable=False),
}
