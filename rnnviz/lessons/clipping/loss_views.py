"""The loss in training, without and with clipping: beside the task, and then against the baseline."""

import numpy as np

from rnnviz.charts import marks
from rnnviz.charts.board import Board, Chart, Json, Picture
from rnnviz.charts.curves import CHAOS, in_blocks, over_seeds, span, trailing, updates_made
from rnnviz.charts.drawing import arrow, box, svg, text
from rnnviz.charts.equations import equation, folded
from rnnviz.charts.marks import Rule, count_axis, extent, frame, label, line, log_axis, spread
from rnnviz.charts.theme import GREEN
from rnnviz.charts.veil import CURVE, given_shapes, veiled_html, veiled_name
from rnnviz.core.arrays import Array
from rnnviz.core.notation import counted, fixed, readable
from rnnviz.core.settings import CELL_LABELS
from rnnviz.lessons.clipping import experiment, reference
from rnnviz.lessons.clipping.experiment import LAST, Result, Settings
from rnnviz.lessons.clipping.symbols import CLIPPING_RULE, COLOURS, treatment, update_equation

MOST_RUNS_DRAWN = 10
VERDICTS = ("better than", "about the same as", "worse than")
METAS: dict[str, Json | str] = {"unclipped": marks.unaffected_by("clip"), "clipped": CURVE}


def ranks(settings: Settings, result: Result) -> Array:
    """How many of the runs that stay finite get each of the VERDICTS, against always predicting 0."""
    losses = experiment.final_loss(result)[np.isnan(result.died_at)]
    margin = max(1.25, np.exp(2 / np.sqrt(updates_made(result.loss))))  # one batch's loss varies by a third
    return np.bincount(np.digitize(losses / settings.steps, (1 / margin, margin)), minlength=len(VERDICTS))


def some_runs(count: int, runs: int) -> str:
    return "the one run" if runs == 1 else f"all {runs} runs" if count == runs else f"{count} of {runs} runs"


def raw_losses(result: Result, runs: Array) -> list[tuple[Array, Array]]:
    """The updates and losses of each of these runs, as far as they are finite."""
    lengths = {run: updates_made(result.loss[[run]]) for run in runs[:MOST_RUNS_DRAWN].tolist()}
    blocks = (in_blocks(result.loss[[run], :length], 400, robust=True) for run, length in lengths.items())
    return [(x, loss) for x, (loss,) in blocks]


def crosses(curves: list[tuple[Array, Array]]) -> Json:
    ends = np.transpose([(x[-1], y[-1]) for x, y in curves])
    return veiled_name(marks.points("the loss becomes NaN", *ends, symbol="x-thin"))


def loss_frame(settings: Settings, traces: list[Json], room: float, rules: list[Rule], notes: list[Json]) -> Json:
    """`room` is the share of the curves' height that is left free above them, and again below."""
    least, greatest = extent([[settings.steps / 4, settings.steps * 1.7], *(trace["y"] for trace in traces)])
    more = (greatest / least) ** room
    y = log_axis("loss (log axis)", least / more, greatest * more)
    return frame(count_axis("update of the weights", 0, settings.updates), y, rules, notes)


def worked(settings: Settings, result: Result) -> str:
    update = int(np.nanargmax(result.grad_norm[0]))
    caption = f"At update {update + 1}, which has the first run's largest gradient."
    written = CLIPPING_RULE + update_equation(settings.lr, float(result.grad_norm[0, update]), settings.clip, caption)
    if not settings.differs_only_in("seed", "seeds"):
        return written
    losses = ", ".join(map(readable, reference.CLIPPED_LOSS_BY_HUNDREDS))
    return written + folded(
        "For instructors: the handout's figures",
        f"<p>Without clipping, the course's one run became NaN within 100 updates. With clipping, its median loss in "
        f"each hundred updates was {losses}, and its largest gradient was {reference.CLIPPED_LARGEST_NORM:,}. "
        f"{CHAOS}</p>",
    )


def task_picture(settings: Settings) -> Picture:
    """The start of the first sequence that the first run trains on, rounded, as an example that can be added by eye."""
    x, _ = next(experiment.recipe(settings, settings.seed).data(1))
    numbers = x[0, :3, 0, 0].astype(float).round(1).tolist()
    total = fixed(sum(numbers), 1)
    shapes = [text(0, 40, "input", 23, "start", bold=True), text(0, 218, "target", 23, "start", bold=True)]
    for place, number in enumerate(numbers):
        x_at = 235 + 88 * (place - (len(numbers) - 1) / 2)
        shapes += [box(x_at, 40, 76, 44, fixed(number, 1), size=24), arrow([(x_at, 62), (x_at, 102)])]
    shapes += [box(235, 126, 260, 46, CELL_LABELS[settings.cell], size=24), arrow([(235, 149), (235, 193)])]
    shapes.append(box(235, 218, 170, 46, f"sum = {total}", GREEN, shade=0.15, size=24))
    shapes.append(text(0, 276, f"A real input has {counted(settings.steps, 'number')}.", 22, "start"))
    summary = f"For the input {', '.join(fixed(number, 1) for number in numbers)}, the target is the sum, {total}."
    return Picture("example", "The task: a short example", summary, svg(380, 296, given_shapes(*shapes)))


def outcome(settings: Settings, result: Result) -> str:
    runs, died, learned = len(result.loss), int(np.isfinite(result.died_at).sum()), int(ranks(settings, result)[0])
    made = updates_made(result.loss)
    learn = f"{some_runs(learned, runs)} learn{'s' * (learned == 1)}" if learned else "no run learns"
    if died:
        explodes = f"the gradient <b>explodes</b>: the loss becomes <b>NaN in {some_runs(died, runs)}</b>"
        return explodes + f", but {learn}" * bool(learned)
    return f"the run is at update {made:,} of {settings.updates:,}" if made < settings.updates else f"<b>{learn}</b>"


def both_sides(settings: Settings, unclipped: str, clipped: str) -> str:
    if settings.clip is None:
        return f"Without clipping, {unclipped}. Move the threshold to turn clipping on."
    return f"Without clipping, {unclipped}. {treatment(settings.clip)}, {clipped}."


def task_board(settings: Settings, results: dict[str, Result]) -> Board:
    clips = {"unclipped": None} | ({"clipped": settings.clip} if settings.clip else {})
    traces, dead, notes = [], [], []
    for name, clip in clips.items():
        result, words = results[name], treatment(clip).lower()
        curves = raw_losses(result, np.arange(len(result.loss)))
        each = marks.joined(curves)
        traces.append(line(words, each["x"], each["y"], COLOURS[name], 2.5, mode="lines", meta=METAS[name]))
        dead += [curve for curve, died_at in zip(curves, result.died_at, strict=False) if np.isfinite(died_at)]
        explodes, at_top = np.nanmax(result.loss) > 100 * settings.steps, clip is None
        if explodes == at_top:
            verdict = "without clipping: the loss explodes" if explodes else "with clipping: the loss stays small"
            place = {"x": 0.02, "y": int(at_top), "xref": "paper", "yref": "paper", "xanchor": "left"}
            font = {"size": 17, "color": COLOURS[name]}
            notes.append(label(verdict, **place, yanchor="top" if at_top else "bottom", font=font))
    traces += [crosses(dead)] if dead else []
    sentence = both_sides(settings, *(outcome(settings, result) for result in results.values()))
    chart = Chart("loss", "The loss of each run", sentence, traces, loss_frame(settings, traces, 0.2, [], notes))
    loss = equation(
        rf"\text{{loss}} = \left(\text{{answer}} - \sum_{{t=1}}^{{{settings.steps}}} x_t\right)^2",
        caption="It is averaged over a batch of 16 sequences.",
    )
    panels = [task_picture(settings), chart]
    return Board(panels, '"example loss" 1fr / 2fr 5fr', sentence, worked=loss + worked(settings, results["clipped"]))


def loss_traces(result: Result, name: str) -> list[Json]:
    """A band if all runs stay finite. Otherwise each run by itself, and those that die up to a cross."""
    alive, colour, meta = np.isnan(result.died_at), COLOURS[name], METAS[name]
    if alive.all():
        return spread(over_seeds(len(alive)), *trailing(result.loss, LAST, robust=True), colour, meta=meta)
    traces = []
    if alive.any():  # they can lie powers of ten apart, where a median would be none of them
        x, losses = trailing(result.loss[alive], LAST, robust=True)
        each = marks.joined([(x, loss) for loss in losses])
        traces.append(line(f"{alive.sum()} of {len(alive)} stay finite", each["x"], each["y"], colour, meta=meta))
    style: Json = {"mode": "lines", "showlegend": False, "legendgroup": "runs that die", "meta": meta}
    dead = np.flatnonzero(~alive)
    curves = raw_losses(result, dead)
    traces += [line(f"run {run + 1}", *curve, colour, 2.5, **style) for run, curve in zip(dead, curves, strict=False)]
    return [*traces, crosses(curves)]


def fate(settings: Settings, result: Result) -> str:
    alive = np.isnan(result.died_at)
    runs, made = len(alive), updates_made(result.loss)
    died = f"the loss becomes <b>NaN in {some_runs(runs - int(alive.sum()), runs)}</b>"
    if not alive.any():
        return died
    losses = f"<b>{span(experiment.final_loss(result)[alive])}</b>"
    if not alive.all():
        return f"{died}, and otherwise ends at {losses}"
    counts = {words: count for words, count in zip(VERDICTS, ranks(settings, result), strict=True) if count}
    verdict = " and ".join(f"{count} " * (len(counts) > 1) + words for words, count in counts.items())
    when = f"at update {made:,} the loss is" if made < settings.updates else "the loss ends at"
    return f"{when} {losses}, {verdict} the baseline"


def training_board(settings: Settings, results: dict[str, Result]) -> Board:
    traces = {name: loss_traces(result, name) for name, result in results.items()}
    both = traces["unclipped"] + traces["clipped"]
    least, greatest = extent(trace["y"] for trace in both)
    shared = greatest < 1000 * least or settings.clip is None
    charts, fates = [], {name: fate(settings, result) for name, result in results.items()}
    for name, result in results.items():
        baseline = Rule(settings.steps, "baseline: always predict 0", below=not ranks(settings, result)[:2].any())
        layout = loss_frame(settings, both if shared else traces[name], 0.15, [baseline], [])
        title = treatment(settings.clip if name == "clipped" else None)
        charts.append(Chart(name, title, f"{title}, {fates[name]}.", [*map(veiled_name, traces[name])], layout))
    notes = ["The two loss axes differ."] * (not shared)
    if living := [result.loss for result in results.values() if np.isnan(result.died_at).any()]:
        window = counted(min(LAST, max(map(updates_made, living))), "update")
        notes.append(f"For a run that stays finite, a loss is the median of its last {window}.")
    sentence = both_sides(settings, *fates.values())
    grid = '"unclipped clipped" 1fr / 1fr 1fr'
    return Board(
        charts, grid, sentence, veiled_html(" ".join(notes)) * bool(notes), worked(settings, results["clipped"])
    )
