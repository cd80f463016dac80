"""The loss goes NaN."""

from typing import Any

import numpy as np

from rnnviz.charts.board import Board, Chart, Json
from rnnviz.charts.curves import over_seeds, span, trailing
from rnnviz.charts.marks import Rule, count_axis, extent, frame, label, line, log_axis, power_axis, spread
from rnnviz.core.arrays import Array, log10
from rnnviz.core.notation import digits_for, exact, percent, readable, superscript
from rnnviz.lessons.pitfalls.experiment import SUMMED, TOO_FAST, Explosion, Settings, final_loss
from rnnviz.lessons.pitfalls.programs import ALSO_FIXED, BROKEN, FALSE_CURE, FIXED, LAST, Program, listing

NAN_LANE = 46  # NaN is drawn at this power of ten, above the largest float32
MOST_RUNS_DRAWN = 10
BLOWN_UP = 3 * SUMMED  # a loss that is finite, but far above that of answering 0


def programs(settings: Settings) -> dict[str, Program]:
    clip = "clip_grad_norm_(parameters, 1.0)"
    return {
        "broken": Program("Broken", BROKEN, f"optimiser = SGD(parameters, lr={TOO_FAST})"),
        "late": Program("Clipped late", FALSE_CURE, f"if update >= {settings.clip_from}: {clip}"),
        "clipped": Program("Clipped", FIXED, clip),
        "slower": Program("Lower rate", ALSO_FIXED, f"optimiser = SGD(parameters, lr={settings.lr:g})"),
    }


def runs_drawn(program: Program, loss: Array, start: int, width: float) -> list[Json]:
    """Each run on its own, from index `start`: a median would hide those that die."""
    updates, traces = 1 + np.arange(start, loss.shape[1]), []
    for run in loss[:MOST_RUNS_DRAWN, start:]:
        text = ["NaN" if np.isnan(value) else f"{value:.4g}" for value in run]  # for the hover and the CSV
        style: Json = {"mode": "lines", "showlegend": False, "text": text, "hoverinfo": "x+text+name"}
        traces.append(
            line(program.label, updates, np.nan_to_num(log10(run), nan=NAN_LANE), program.colour, width, **style)
        )
    return traces


def against_updates(settings: Settings, y: Json, *more: Any) -> Json:
    return frame(count_axis("update", 0, settings.nan_updates), y, *more)


def symptom_chart(settings: Settings, runs: dict[str, Explosion]) -> Chart:
    named, powers = programs(settings), range(0, 31, 10)
    # Until clipping starts the two programs are one, so the late one is drawn from there.
    late = runs_drawn(named["late"], runs["late"].loss, settings.clip_from - 1, 5)
    traces = [*late, *runs_drawn(named["broken"], runs["broken"].loss, 0, 2)]
    ticks = {"tickvals": [*powers, NAN_LANE], "ticktext": [*(f"10{superscript(power)}" for power in powers), "NaN"]}
    y = power_axis("loss", -1, NAN_LANE + 9) | ticks
    rules = [Rule(settings.clip_from, "clip on", 1, below=True, upright=True)] * (
        settings.clip_from <= settings.nan_updates
    )
    summary = f"The loss of each run. Broken, {failures(runs['broken'])}; clipped late, {outcome(runs['late'])}."
    return Chart("symptom", "Symptom: the loss", summary, traces, against_updates(settings, y, rules))


def gradient_chart(settings: Settings, runs: dict[str, Explosion]) -> Chart:
    named = programs(settings)
    norms = {name: log10(runs[name].grad_norm[0]) for name in ("broken", "clipped", "slower")}
    traces = [
        line(named[name].label, 1 + np.arange(len(norm)), norm, named[name].colour, 2, showlegend=False)
        for name, norm in norms.items()
    ]
    least, greatest = extent([[0, 4], *norms.values()])
    y = power_axis("first seed's norm", least - 0.5, greatest + 0.5)
    summary = f"Broken, the first seed's gradient norm reaches {readable(np.nanmax(runs['broken'].grad_norm[0]), 2)}."
    return Chart("measured", "Measure: the gradient norm", summary, traces, against_updates(settings, y))


def fixes_chart(settings: Settings, runs: dict[str, Explosion]) -> Chart:
    named, traces = programs(settings), []
    for name in ("clipped", "slower"):
        x, losses = trailing(runs[name].loss, LAST, robust=True)
        traces += spread(named[name].label, x, losses, named[name].colour, mode="lines", showlegend=False)
    least, greatest = extent([[SUMMED / 2, 1.6 * SUMMED], *(trace["y"] for trace in traces)])
    y = log_axis("loss", least / 1.1, min(1.1 * greatest, 20 * SUMMED))
    corner = {"x": 0.99, "y": 1, "xref": "paper", "yref": "paper", "xanchor": "right", "yanchor": "top"}
    baseline = label(f"{SUMMED}: answering 0", **corner)  # the curves run along the rule itself
    layout = against_updates(settings, y, [Rule(SUMMED, "")], [baseline])
    summary = f"Clipped: {outcome(runs['clipped'])}. With the lower rate: {outcome(runs['slower'])}."
    return Chart("fixes", "Fixed: the loss", summary, traces, layout)


def blown_up(runs: Explosion) -> Array:
    """The final losses that are numbers, but useless ones."""
    losses = final_loss(runs.loss)
    return np.asarray(losses[losses > BLOWN_UP])


def failures(runs: Explosion) -> str:
    """How many runs are NaN or have blown up. "0 NaN" is said only if none has blown up either."""
    counts = {"NaN": runs.dead.sum(), "blown up": len(blown_up(runs))}
    kinds = [kind for kind in counts if counts[kind]] or ["NaN"]
    return ", ".join(f"<b>{counts[kind]} of {len(runs.dead)}</b> {kind}" for kind in kinds)


def outcome(runs: Explosion) -> str:
    return failures(runs) + ("" if runs.dead.all() else f"; loss {span(final_loss(runs.loss)[~runs.dead], 2)}")


def sentence(settings: Settings, runs: dict[str, Explosion]) -> str:
    broken = f"Broken: {failures(runs['broken'])}."
    late, start = runs["late"], settings.clip_from
    if late.loss.shape[1] < start:
        return f"{broken} Training has not reached update {start}, where the late clipping starts."
    gone = np.isnan(late.loss[:, : start - 1]).any(axis=1)
    blown = blown_up(late)
    if gone.any():
        spoilt = percent(late.spoilt[gone].mean())
        return (
            f"By update {start}, <b>{gone.sum()} of {gone.size}</b> runs had gone NaN, and clipping brings back "
            f"<b>{(gone & ~late.dead).sum()}</b>: {spoilt} of their weights are NaN or infinite."
        ) + (f" It is too late for {len(blown)} more, with a loss of {span(blown, 2)}." if len(blown) else "")
    opening = f"{broken} Clipping from update {start} comes before any NaN"
    against, lost = f"against {SUMMED} for answering 0.", len(blown) + late.dead.sum()
    if not lost:
        return f"{opening}, and the loss is <b>{span(final_loss(late.loss), 2)}</b>, {against}"
    losses = " or ".join(["NaN"] * bool(late.dead.any()) + ([span(blown, 2)] if len(blown) else []))
    return f"{opening}, but <b>too late for {lost} of {gone.size}</b> runs: their loss is {losses}, {against}"


def nan_board(settings: Settings, runs: dict[str, Explosion]) -> Board:
    broken, clipped = (float(np.nanmax(runs[name].grad_norm[0])) for name in ("broken", "clipped"))
    digits = digits_for(lambda norm: TOO_FAST * norm, [broken, clipped])
    return Board(
        [
            symptom_chart(settings, runs),
            gradient_chart(settings, runs),
            fixes_chart(settings, runs),
            listing(programs(settings), {name: outcome(each) for name, each in runs.items()}),
        ],
        '"symptom measured fixes" 1fr "programs programs programs" auto / 1fr 1fr 1fr',
        sentence(settings, runs),
        f"An RNN learns to sum {SUMMED} numbers, by mean squared error. A loss is a run's median over its last {LAST} "
        f"updates, and above {BLOWN_UP} it has blown up. "
        f"Symptom: a line for each seed, up to {MOST_RUNS_DRAWN}. Fixed: {over_seeds(len(runs['slower'].loss))}.",
        f"<p>broken: ‖step‖ = lr × ‖g‖ = {exact(TOO_FAST)} × {readable(broken, digits)} = "
        f"<b>{readable(TOO_FAST * broken)}</b> <small>at the first seed's largest gradient</small></p>"
        f"<p>clipped: ‖step‖ = lr × min(‖g‖, 1) = {exact(TOO_FAST)} × min({readable(clipped, digits)}, 1) = "
        f"<b>{readable(TOO_FAST * min(clipped, 1))}</b></p>"
        "<p>too late: NaN − lr × anything = <b>NaN</b></p>",
    )
