"""The loss goes NaN."""

import numpy as np

from rnnviz.charts.board import Board, Chart, Json
from rnnviz.charts.curves import over_seeds, span, trailing
from rnnviz.charts.equations import coloured, equation
from rnnviz.charts.marks import Rule, count_axis, extent, frame, label, line, log_axis, power_axis, spread
from rnnviz.charts.theme import INK
from rnnviz.charts.veil import given
from rnnviz.core.arrays import Array, log10
from rnnviz.core.notation import digits_for, exact, percent, readable, superscript
from rnnviz.lessons.pitfalls.experiment import SUMMED, TOO_FAST, Explosion, Settings, final_loss
from rnnviz.lessons.pitfalls.programs import ALSO_FIXED, BROKEN, FALSE_CURE, FIXED, LAST, Program, listing

NAN_LANE = 46  # NaN is drawn at this power of ten, above the largest float32
MOST_RUNS_DRAWN = 10
BLOWN_UP = 3 * SUMMED  # a loss that is finite, but far above that of always predicting 0


def programs(settings: Settings) -> dict[str, Program]:
    clip = "clip_grad_norm_(parameters, 1.0)"
    return {
        "broken": Program("Broken", BROKEN, f"optimiser = SGD(parameters, lr={TOO_FAST})"),
        "late": Program("Clipped late", FALSE_CURE, f"if update >= {settings.clip_from}: {clip}"),
        "clipped": Program("Clipped", FIXED, clip),
        "slower": Program("Lower rate", ALSO_FIXED, f"optimiser = SGD(parameters, lr={settings.lr:g})"),
    }


def runs_drawn(program: Program, loss: Array, start: int, width: float, legend: str = "") -> list[Json]:
    """Each run on its own, from index `start`: a median would hide those that die."""
    updates = 1 + np.arange(start, loss.shape[1])
    traces: list[Json] = []
    for run in loss[:MOST_RUNS_DRAWN, start:]:
        text = ["NaN" if np.isnan(value) else f"{value:.4g}" for value in run]  # for the hover and the CSV
        style: Json = {"mode": "lines", "text": text, "hoverinfo": "x+text+name", "legendgroup": program.label}
        style["showlegend"] = bool(legend) and not traces
        heights = np.nan_to_num(log10(run), nan=NAN_LANE)
        traces.append(line(legend or program.label, updates, heights, program.colour, width, **style))
    return traces


def against_updates(settings: Settings, y: Json) -> Json:
    return frame(count_axis("update", 0, settings.nan_updates), y)


def loss_frame(settings: Settings, title: str, spacing: int) -> Json:
    """Losses as powers of ten, with a lane for NaN above them, and a rule where clipping starts."""
    powers, start = range(0, 31, spacing), settings.clip_from
    ticks = {"tickvals": [*powers, NAN_LANE], "ticktext": [*(f"10{superscript(power)}" for power in powers), "NaN"]}
    x, y = count_axis("update", 0, settings.nan_updates), power_axis(title, -2, NAN_LANE + 4) | ticks
    if start > settings.nan_updates:
        return frame(x, y)
    side = "left" if start < settings.nan_updates / 2 else "right"
    note = label("clipping starts", x=start, xanchor=side, y=1, yref="paper", yanchor="bottom")  # above every curve
    layout = frame(x, y, [Rule(start, "", upright=True)], [given(note)])
    layout["margin"]["t"] = 28
    return layout


def symptom_summary(runs: dict[str, Explosion]) -> str:
    return f"The loss of each run. Broken, {failures(runs['broken'])}; clipped late, {outcome(runs['late'])}."


def symptom_chart(settings: Settings, runs: dict[str, Explosion]) -> Chart:
    named = programs(settings)
    # Until clipping starts the two programs are one, so the late one is drawn from there.
    late = runs_drawn(named["late"], runs["late"].loss, settings.clip_from - 1, 5)
    traces = [*late, *runs_drawn(named["broken"], runs["broken"].loss, 0, 2)]
    return Chart("symptom", "Symptom: the loss", symptom_summary(runs), traces, loss_frame(settings, "loss", 20))


def gradient_chart(settings: Settings, runs: dict[str, Explosion]) -> Chart:
    named = programs(settings)
    norms = {name: log10(runs[name].grad_norm[0]) for name in ("broken", "clipped", "slower")}
    traces = [
        line(named[name].label, 1 + np.arange(len(norm)), norm, named[name].colour, 2, showlegend=False)
        for name, norm in norms.items()
    ]
    least, greatest = extent([[0, 4], *norms.values()])
    y = power_axis("norm", least - 0.5, greatest + 0.5)
    summary = f"Broken, the first seed's gradient norm reaches {readable(np.nanmax(runs['broken'].grad_norm[0]), 2)}."
    return Chart("measured", "Cause: the gradient", summary, traces, against_updates(settings, y))


def fixes_chart(settings: Settings, runs: dict[str, Explosion]) -> Chart:
    named, traces = programs(settings), []
    for name in ("clipped", "slower"):
        x, losses = trailing(runs[name].loss, LAST, robust=True)
        traces += spread(named[name].label, x, losses, named[name].colour, mode="lines", showlegend=False)
    least, greatest = extent([[SUMMED / 2, 1.6 * SUMMED], *(trace["y"] for trace in traces)])
    y = log_axis("loss", least / 1.1, min(1.1 * greatest, 20 * SUMMED)) | {"nticks": 4}
    ends = np.array([0, settings.nan_updates])
    traces.append(given(line("baseline", ends, np.full(2, SUMMED), INK, 1.5, "dash", meta=None)))
    layout = against_updates(settings, y)
    summary = f"Clipped: {outcome(runs['clipped'])}. With the lower rate: {outcome(runs['slower'])}."
    return Chart("fixes", "Fixed", summary, traces, layout)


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
    late, start = runs["late"], settings.clip_from
    if late.loss.shape[1] < start:
        so_far = f"Training has not reached update {start}, where clipping starts."
        return f"{so_far} The runs so far: {failures(runs['broken'])}."
    gone, blown = np.isnan(late.loss[:, : start - 1]).any(axis=1), blown_up(late)
    opening = f"Clipping from update {start} comes"
    if gone.any():
        return (
            f"{opening} <b>too late</b>. <b>{gone.sum()} of {gone.size}</b> runs are already NaN, and "
            f"clipping repairs <b>{(gone & ~late.dead).sum() or 'none'}</b>."
        ) + f" In {len(blown)} more, the loss stays huge." * bool(len(blown))
    if lost := len(blown) + late.dead.sum():
        losses = " or ".join(["NaN"] * bool(late.dead.any()) + ([span(blown, 2)] if len(blown) else []))
        return f"{opening} before any NaN, but <b>too late for {lost} of {gone.size}</b> runs. Their loss is {losses}."
    return (
        f"{opening} before any NaN, and the loss is <b>{span(final_loss(late.loss), 2)}</b>. "
        f"The baseline, which always predicts zero, has {SUMMED}."
    )


def worked(runs: dict[str, Explosion]) -> str:
    broken, clipped = (float(np.nanmax(runs[name].grad_norm[0])) for name in ("broken", "clipped"))
    digits, rate, late = digits_for(lambda norm: TOO_FAST * norm, [broken, clipped]), exact(TOO_FAST), runs["late"]
    spoilt = ""
    if late.dead.any():
        spoilt = f" In the NaN runs, {percent(late.spoilt[late.dead].mean())} of the weights are NaN or infinite."
    return (
        equation(
            coloured(r"\text{update size}", BROKEN) + r"= \eta \, \lVert g \rVert",
            rf"= {rate} \times {readable(broken, digits)}",
            f"= {readable(TOO_FAST * broken)}",
            caption="This is without clipping. η is the learning rate, and g is the first run's largest gradient.",
        )
        + equation(
            coloured(r"\text{update size}", FIXED) + r"= \eta \min(\lVert g \rVert, 1)",
            rf"= {rate} \times \min({readable(clipped, digits)}, 1)",
            f"= {readable(TOO_FAST * min(clipped, 1))}",
            caption="This is with <code>clip_grad_norm_(parameters, 1.0)</code> before each update.",
        )
        + equation(
            coloured(r"\text{NaN}", FALSE_CURE) + r"- \text{any update} = \text{NaN}",
            caption=f"A weight that is NaN stays NaN.{spoilt}",
        )
    )


def late_board(settings: Settings, runs: dict[str, Explosion]) -> Board:
    named, start = programs(settings), settings.clip_from
    traces = [
        *runs_drawn(named["broken"], runs["late"].loss[:, :start], 0, 2.5, "bug: no clipping"),
        *runs_drawn(named["late"], runs["late"].loss, start - 1, 5, f"clipping added at update {start}"),
        *runs_drawn(named["clipped"], runs["clipped"].loss, 0, 2.5, "fix: clipping from the start"),
    ]
    layout = loss_frame(settings, "loss (log scale)", 10)
    return Board(
        [Chart("symptom", "The loss during training", symptom_summary(runs), traces, layout)],
        '"symptom" 1fr / 1fr',
        sentence(settings, runs),
        "Each line is one training run. NaN means “not a number”: the value grew too large to store.",
        worked(runs),
    )


def nan_board(settings: Settings, runs: dict[str, Explosion]) -> Board:
    return Board(
        [
            symptom_chart(settings, runs),
            gradient_chart(settings, runs),
            fixes_chart(settings, runs),
            listing(programs(settings), {name: outcome(each) for name, each in runs.items()}),
        ],
        '"symptom measured fixes" 1fr "programs programs programs" auto / 1fr 1fr 1fr',
        sentence(settings, runs),
        f"Left: each run. Middle: the first run. Right: {over_seeds(len(runs['slower'].loss))}. "
        f"A loss above {BLOWN_UP} counts as blown up.",
        worked(runs),
    )
