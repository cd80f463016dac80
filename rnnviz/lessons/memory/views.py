"""The boards of the memory lesson."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from rnnviz.charts import marks
from rnnviz.charts.board import Board, Chart, Json, View, drawn_from
from rnnviz.charts.curves import CHAOS
from rnnviz.charts.film import filmed
from rnnviz.charts.heatmap import category_axis, heatmap
from rnnviz.charts.marks import Rule, axis, count_axis, extent, frame, line, log_axis, power_axis
from rnnviz.charts.theme import BLUE, CELL_COLOURS, DESIGN_COLOURS, INK, SKY, faded
from rnnviz.core.arrays import Array, median
from rnnviz.core.notation import counted, exact, fixed, from_log10, percent
from rnnviz.core.plan import Plan
from rnnviz.lessons.memory import experiment
from rnnviz.lessons.memory.experiment import GROUPS, Race, Settings
from rnnviz.lessons.memory.task_view import task_chart
from rnnviz.lessons.memory.trials import FINISH_LINE, SMOOTHING, Attempt, smoothed

COLOURS = CELL_COLOURS | DESIGN_COLOURS | {"orthogonal": "#7565d6", "chrono": SKY}
LENGTHS = (5, 10, 15, 20, 30, 50)
SOLVED = (
    f"Solved: the mean loss of {SMOOTHING} fresh batches falls below {percent(FINISH_LINE)} of the loss with no memory."
)


def name_of(settings: Settings, variant: str) -> str:
    names = {"orthogonal": "orthogonal RNN", "biased": f"LSTM, bias {exact(settings.forget_bias)}"}
    return (names | {"chrono": "LSTM, chrono", "attention": "attention"}).get(variant, variant.upper())


def worked(settings: Settings) -> str:
    steps, symbols = settings.steps, settings.symbols
    baseline = {
        "recall": "ln 4",
        "adding": "mean of (u₁ + u₂ − 1)² = 1/12 + 1/12",
        "copy": f"n·ln 8 / (T + 2n) = {symbols}·ln 8 / ({steps} + {2 * symbols})",
    }
    task, kept = experiment.task_of(settings), -math.log10(1 + math.exp(-settings.forget_bias))
    far = experiment.distance(settings)
    return (
        f"<p>loss with no memory = {baseline[settings.task]} = <b>{fixed(task.baseline, 4)}</b></p>"
        f"<p>σ({exact(settings.forget_bias)})<sup>{far}</sup> = <b>{from_log10(far * kept, 2)}</b>, against "
        f"σ(0)<sup>{far}</sup> = {from_log10(far * math.log10(0.5), 2)} "
        "<small>what a forget gate lets through at the start</small></p>"
        f"<p>b<sub>f</sub> = ln U[1, {task.steps - 1}], b<sub>i</sub> = −b<sub>f</sub> <small>chrono</small></p>"
        f"<p>receptive field = 2<sup>{settings.layers}</sup> = <b>{experiment.receptive_field(settings)}</b> "
        f"<small>the task needs {far + 1}</small></p>"
    )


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
        thick.append(line(name, *others.pop(len(runs) // 2), colour, mode="lines", showlegend=False, meta=meta))
        if others:
            x, y = marks.joined(others).values()
            style: Json = {"mode": "lines", "meta": None, "showlegend": False, "legendgroup": name}
            thin.append(line(f"{name}, other seeds", x, y, faded(colour, 0.55), 1.2, **style))
    task = experiment.task_of(settings)
    title = "cross-entropy" if task.classify else "mean squared error"
    y_axis = loss_axis(title, task.baseline, [trace["y"] for trace in thick])
    levels = {"no<br>memory": task.baseline, "solved": FINISH_LINE * task.baseline}
    rules, margin = [Rule(at, text) for text, at in levels.items()], {"l": 74, "r": 66, "t": 8, "b": 50}
    layout = frame(count_axis("update", 0, settings.updates), y_axis, rules, margin=margin)
    for note in layout["annotations"]:  # in the margin, clear of the curves
        note.update(x=1, xanchor="left", yanchor="middle", align="left")
    return Chart("curves", "Loss: the median seed thick, the others thin", sentence, thin + thick, layout)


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
        place = {"xref": "paper", "y": lane, "font": {"size": 16}}
        notes.append(marks.label(name, x=0, xanchor="right", **place))
        notes.append(marks.label(f"<b>{score}</b>" if times else score, x=1, xanchor="left", **place))
    lanes = {"range": [len(variants) - 0.5, -0.5], "visible": False, "fixedrange": True}
    margin = {"l": 115, "r": 50 + 18 * (settings.seeds > 9), "t": 8, "b": 50}
    layout = frame(count_axis("update", 0, settings.updates), lanes, notes=notes, margin=margin)
    return Chart("finish", "When each seed solved it", sentence, traces, layout)


def race_sentence(settings: Settings, race: Race) -> str:
    finished = sum(run.finished for runs in race.values() for run in runs)
    if finished < (planned := settings.seeds * len(GROUPS[settings.entrants])):
        return f"The race is not decided, with {finished} of {counted(planned, 'run')} finished."
    middle = {variant: ranked(runs)[len(runs) // 2].solved_at for variant, runs in race.items()}
    home = {variant: update for variant, update in middle.items() if not math.isnan(update)}
    never = [name_of(settings, variant) for variant, runs in race.items() if not times_solved(runs)]
    if len(never) == len(race):
        return f"<b>No entrant</b> solves it in {counted(settings.updates, 'update')}."
    sentence = "No entrant solves it on most seeds."
    if home:
        winner = min(home, key=home.__getitem__)
        sentence = (
            f"First home, by the median seed: <b>{name_of(settings, winner)}</b>, at update {fixed(home[winner], 0)}."
        )
    if never:
        sentence += f" Failing on every seed: <b>{'</b> · <b>'.join(never)}</b>."
    if "rnn" in home and "LSTM" in never:
        sentence += " Gates alone are not enough."
    return sentence


def race_board(settings: Settings, race: Race) -> Board:
    sentence = race_sentence(settings, race)
    died = sum(run.died for runs in race.values() for run in runs)
    return Board(
        [curves_chart(settings, race, sentence), finish_chart(settings, race, sentence), task_chart(settings)],
        '"stream stream" 5em "curves finish" 1fr / 1.15fr 1fr',
        sentence,
        f"{SOLVED} " + (f"{counted(died, 'run')} diverged." if died else CHAOS),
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
        across, down = category_axis("length T", list(map(str, lengths))), category_axis("entrant", names, flipped=True)
        title = f"Seeds that solve {settings.task} within {counted(settings.updates, 'update')}"
        chart = heatmap("lengths", title, sentence, shares, across, down, "share of seeds", limits=(0, 1))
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
            chart.layout["shapes"].append({"type": "rect", "line": {"color": INK, "width": 3}, **corners})
            note += f" Boxed: within the CNN's receptive field of {field}."
        return Board([chart], '"lengths" 1fr / 1fr', sentence, note, worked(settings))

    return experiment.by_length(settings, lengths).then(board)


def lengths_sentence(names: Sequence[str], lengths: Sequence[int], shares: Array) -> str:
    mostly = shares > 0.5
    if not mostly.any():
        return "No entrant solves any of these lengths on most seeds."
    last = np.flatnonzero(mostly.any(axis=0))[-1]
    best = "</b> · <b>".join(name for name, solves in zip(names, mostly[:, last], strict=True) if solves)
    return (
        f"{mostly[:, 0].sum()} of {len(names)} entrants solve length {lengths[0]} on most seeds. "
        f"Still doing so at length {lengths[last]}: <b>{best}</b>."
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
        "size of ∂answer / ∂input", -marks.rung(-1.05 * strongest, (10, 20, 40, 80)), max(2.5, 1.05 * highest)
    )
    rules = [Rule(experiment.receptive_field(settings) - 1, "CNN's reach", 0.02, upright=True)] * ("cnn" in race)
    by_distance = frame(count_axis("steps back", 0, back[-1]), y_axis, [rule for rule in rules if rule.at < back[-1]])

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
                Chart("distance", "Gradient against distance", sentence, profile, by_distance),
                Chart("history", f"{counted(far, 'step')} back, as training goes on", sentence, history, by_update),
            ],
            '"distance history" 1fr / 1.7fr 1fr',
            sentence,
            "The median over seeds. A seed that has stopped keeps its last gradient, and a history ends when all have.",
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
    return f"{when}, the gradient {counted(far, 'step')} back is {'from ' * (len(ends) - 1)}{' to '.join(ends)}.{blind}"


VIEWS = {
    "race": View("The race", drawn_from(race_board, experiment.side_by_side)),
    "gradient": View("Gradient against distance", drawn_from(gradient_board, experiment.in_turn), pinnable=False),
    "lengths": View("Every length", lengths_plan, pinnable=False),
}
