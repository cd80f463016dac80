"""The boards of the clipping lesson."""

import numpy as np

from rnnviz.charts import marks
from rnnviz.charts.board import Board, Chart, Json, View, drawn_from
from rnnviz.charts.curves import CHAOS, in_blocks, over_seeds, span, trailing, updates_made
from rnnviz.charts.marks import Rule, count_axis, extent, frame, line, log_axis, power_axis, spread
from rnnviz.charts.theme import CELL_COLOURS, GREY
from rnnviz.core.arrays import Array, median
from rnnviz.core.notation import counted, digits_for, exact, from_log10, readable
from rnnviz.core.settings import CELL_LABELS
from rnnviz.lessons.clipping import experiment, reference, wall
from rnnviz.lessons.clipping.experiment import LAST, Result, Settings
from rnnviz.lessons.clipping.wall_view import wall_board

MOST_DEATHS_DRAWN = 10
VERDICTS = ("better than", "about the same as", "worse than")


def treatment(clip: float | None) -> str:
    return "Not clipped" if clip is None else f"Clipped at {exact(clip)}"


def loss_traces(result: Result, colour: str, meta: Json | str) -> list[Json]:
    """A band if all runs live. Otherwise each run by itself, and those that die up to a cross."""
    alive = np.isnan(result.died_at)
    if alive.all():
        return spread(over_seeds(len(alive)), *trailing(result.loss, LAST, robust=True), colour, meta=meta)
    traces, ends = [], []
    if alive.any():  # they can lie powers of ten apart, where a median would be none of them
        x, losses = trailing(result.loss[alive], LAST, robust=True)
        each = marks.joined([(x, loss) for loss in losses])
        traces.append(line(f"{alive.sum()} of {len(alive)} alive", each["x"], each["y"], colour, meta=meta))
    style: Json = {"mode": "lines", "showlegend": False, "legendgroup": "runs that die", "meta": meta}
    for run in np.flatnonzero(~alive)[:MOST_DEATHS_DRAWN]:
        x, (loss,) = in_blocks(result.loss[[run], : int(result.died_at[run]) - 1], 400, robust=True)
        traces.append(line(f"run {run + 1}", x, loss, colour, 2.5, **style))
        ends.append((x[-1], loss[-1]))
    return [*traces, marks.points("run dies", *np.transpose(ends), symbol="x-thin")]


def verdict(losses: Array, baseline: float, updates: int) -> str:
    """How each run compares with answering 0."""
    margin = max(1.25, 1 + 2.5 / np.sqrt(updates))  # one batch's loss varies by a third
    ranks = np.bincount(np.digitize(losses / baseline, (1 / margin, margin)), minlength=len(VERDICTS))
    counts = {words: count for words, count in zip(VERDICTS, ranks, strict=True) if count}
    return " and ".join(f"{count} " * (len(counts) > 1) + words for words, count in counts.items()) + " answering 0"


def fate(settings: Settings, result: Result) -> str:
    alive = np.isnan(result.died_at)
    runs, deaths = len(alive), result.died_at[~alive]
    if not alive.any():
        return f"<b>{'the run dies' if runs == 1 else f'all {runs} runs die'}</b>, at update {span(deaths, 6)}"
    losses, made = experiment.final_loss(result)[alive], updates_made(result.loss)
    loss = f"a loss of <b>{span(losses)}</b>, {verdict(losses, settings.steps, made)}"
    if len(deaths):
        others = "the other has" if len(losses) == 1 else f"the other {len(losses)} have"
        return f"<b>{len(deaths)} of {runs} runs {'dies' if len(deaths) == 1 else 'die'}</b>; {others} {loss}"
    if made < settings.updates:
        return f"the run is at update {made:,} of {settings.updates:,}, with {loss}"
    return f"{'the run lives' if runs == 1 else f'all {runs} live'}, with {loss}"


def loss_chart(name: str, settings: Settings, result: Result, traces: list[Json], scale: list[Json]) -> Chart:
    """`scale` holds the traces that the axis has to fit."""
    least, greatest = extent([[settings.steps / 3, settings.steps * 1.7], *(trace["y"] for trace in scale)])
    room = 1.1 * (greatest / least) ** 0.04
    clip = settings.clip if name == "clipped" else None
    baseline = Rule(settings.steps, "answering 0")
    layout = frame(
        count_axis("update", 0, settings.updates),
        log_axis("mean squared error", least / room, greatest * room),
        [baseline],
    )
    summary = f"{treatment(clip)}: {fate(settings, result)}."
    return Chart(name, f"{treatment(clip)}: loss", summary, traces, layout)


def step_chart(settings: Settings, result: Result) -> Chart:
    raw, step = result.grad_norm[0], result.step_norm[0]
    size = -(-len(raw) // 400)  # of a long run, each block's largest gradient, since the spikes are the point
    blocks = np.pad(np.nan_to_num(raw), (0, -len(raw) % size)).reshape(-1, size)
    kept = blocks.argmax(axis=1) + size * np.arange(len(blocks))
    traces = [
        line("raw gradient", kept + 1, raw[kept], GREY, 1.5),
        line("step, after × lr", kept + 1, step[kept], CELL_COLOURS[settings.cell]),
    ]
    rules = [] if settings.clip is None else [Rule(settings.clip, "threshold", below=True)]
    least, greatest = extent([raw[raw > 0], step[step > 0], [rule.at for rule in rules]])
    layout = frame(count_axis("update", 0, settings.updates), log_axis("norm", least / 4, greatest * 4), rules)
    summary = f"The largest raw gradient is {readable(np.nanmax(raw))}, the largest step {readable(np.nanmax(step))}."
    return Chart("step", "Gradient and step, first seed", summary, traces, layout)


def worked(settings: Settings, result: Result) -> str:
    update = int(np.nanargmax(result.grad_norm[0]))
    norm, threshold = float(result.grad_norm[0, update]), settings.clip or np.inf
    digits = digits_for(lambda norm: settings.lr * min(norm, threshold), norm, least=4)
    raw, step = readable(norm, digits), readable(result.step_norm[0, update])
    scale = "" if settings.clip is None else f" × min(1, {exact(settings.clip)} / {raw})"
    return (
        "<p>θ ← θ − lr · g · min(1, threshold / ‖g‖)</p>"
        f"<p>‖step‖ = {exact(settings.lr)} × {raw}{scale} = <b>{step}</b>"
        f" <small>at update {update + 1}, the first seed's largest gradient</small></p>"
    )


def training_board(settings: Settings, results: dict[str, Result]) -> Board:
    metas: dict[str, Json | str] = {"unclipped": marks.unaffected_by("clip"), "clipped": marks.CURVE}
    traces = {name: loss_traces(result, CELL_COLOURS[settings.cell], metas[name]) for name, result in results.items()}
    notes = []
    if settings.differs_only_in("seed", "seeds"):
        printed = reference.CLIPPED_LOSS_BY_HUNDREDS
        traces["clipped"].append(marks.points("course", LAST * np.arange(1, len(printed) + 1), printed))
        notes.append(
            "The course's run died within 100 updates; "
            f"clipped, its gradient reached {reference.CLIPPED_LARGEST_NORM:,}. " + CHAOS
        )
    both = traces["unclipped"] + traces["clipped"]
    least, greatest = extent(trace["y"] for trace in both)
    shared = greatest < 1000 * least or settings.clip is None
    if not shared:
        notes.insert(0, "The two loss axes differ.")
    charts = [
        loss_chart(name, settings, results[name], each, both if shared else each) for name, each in traces.items()
    ]
    sentence = f"Not clipped, {fate(settings, results['unclipped'])}. " + (
        "Move the threshold to turn clipping on."
        if settings.clip is None
        else f"{treatment(settings.clip)}, {fate(settings, results['clipped'])}."
    )
    living = [result.loss for result in results.values() if np.isnan(result.died_at).any()]
    if living:
        window = counted(min(LAST, max(map(updates_made, living))), "update")
        sentence += f" A loss is the median of a run's last {window}."
        notes.insert(0, "A living run's curve is that moving median.")
    return Board(
        [*charts, step_chart(settings, results["clipped"])],
        '"unclipped clipped step" 1fr / 1fr 1fr 1fr',
        sentence,
        " ".join(notes),
        worked(settings, results["clipped"]),
    )


def reach_sentence(settings: Settings, result: Result, trained: Array) -> str:
    cell = CELL_LABELS[settings.cell]
    if not len(trained):
        if np.isnan(result.died_at).any():
            return "The grey line is the network before training. The trained one appears when its run ends."
        cure = "Turn clipping on, or lower" if settings.clip is None else "Lower the threshold or"
        return f"{treatment(settings.clip)}, <b>no run lives</b> to be measured. {cure} the learning rate."
    curve, runs = median(trained), len(result.died_at)
    dead = f"{treatment(settings.clip)}, {runs - len(trained)} of {runs} runs died. " * (len(trained) < runs)
    if not np.isfinite(curve).any():
        return (
            f"{dead}The trained {cell} <b>ignores its inputs</b>: its answer moves by exactly 0 for each"
            f"{', in at least half of the runs' * (len(trained) > 1)}, so there is no curve to draw."
        )
    opening = (
        f"{dead}The trained {cell}'s answer moves by <b>{from_log10(curve[0], 2)}</b> for each unit of the last input "
        f"and by <b>{from_log10(curve[-1], 2)}</b> for the first; a perfect adder has 1 for both."
    )
    if curve[-1] < -0.7 and settings.clip is not None:
        return f"{opening} Clipping only ever shortens a gradient, so it does nothing for the faint ones."
    return opening


def reach_board(settings: Settings, result: Result) -> Board:
    back = np.arange(settings.steps)
    untrained = result.log10_untrained_input_gradient[:, ::-1]
    trained = result.log10_input_gradient[~np.isnan(result.log10_input_gradient[:, 0]), ::-1]
    traces = spread("before training", back, untrained, GREY, meta=None)
    drawn = bool(len(trained) and np.isfinite(median(trained)).any())
    if drawn:
        traces += spread(
            f"after training, {over_seeds(len(trained))}", back, trained, CELL_COLOURS[settings.cell], width=4.5
        )
    least, greatest = extent([[0], trained if drawn else untrained])
    low = -marks.rung(-least, (3, 6, 12, 24, 48))
    y = power_axis("|∂answer/∂x<sub>T−k</sub>|", low, max(greatest, 0) - low / 8)
    layout = frame(count_axis("k, steps back from the answer", 0, settings.steps - 1), y, [Rule(0, "a perfect adder")])
    sentence = reach_sentence(settings, result, trained)
    title = f"{treatment(settings.clip)}: how much the answer depends on each input"
    chart = Chart("reach", title, sentence, traces, layout)
    before = from_log10(median(untrained)[-1], 2)
    note = f"Before training, the first input's figure was {before}. Root mean square over 16 fresh sequences."
    if len(untrained) > 1:
        note += " Figures are medians over the seeds."
    return Board([chart], '"reach" 1fr / 1fr', sentence, note, worked(settings, result))


VIEWS = {
    "training": View("Training", drawn_from(training_board, experiment.comparison)),
    "reach": View("What it leaves unfixed", drawn_from(reach_board, experiment.plan)),
    "wall": View("The wall", drawn_from(wall_board, wall.comparison)),
}
