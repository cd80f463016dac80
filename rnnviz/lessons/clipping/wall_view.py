"""The error wall as a surface in perspective, with a clipped and an unclipped descent on it."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from rnnviz.charts.board import Board, Chart, Picture
from rnnviz.charts.curves import over_seeds, trailing
from rnnviz.charts.drawing import Point, arrow, box, facet, patch, svg, text, wire
from rnnviz.charts.equations import equation
from rnnviz.charts.marks import axis, count_axis, extent, frame, spread, unaffected_by
from rnnviz.charts.theme import GREY, faded
from rnnviz.charts.veil import veiled, veiled_label
from rnnviz.core.arrays import Array, median, padded
from rnnviz.core.notation import exact, fixed, readable
from rnnviz.lessons.clipping import wall
from rnnviz.lessons.clipping.experiment import Settings
from rnnviz.lessons.clipping.symbols import COLOURS, treatment, update_equation
from rnnviz.lessons.clipping.wall import B_RANGE, W_RANGE, Descent

DOTS = {"unclipped": 10, "clipped": 5}
WIDTH, HEIGHT, TEXT = 780, 452, 27
NEAREST, NEAREST_ON_PAGE = (W_RANGE[1], B_RANGE[1], 0), (400, 368)  # the corner that is nearest to the viewer
UNITS_ON_PAGE = np.array([[140, 42], [-200, 82], [0, -290]])  # how far 1 of w, b and E moves a point: right, down
MOST_POINTS = 400  # of a path
LAST = 20  # updates in the moving median of the error


def seen(places: Array | Sequence[Sequence[float]]) -> list[Point]:
    """Where each (w, b, E) falls on the page."""
    return [(x, y) for x, y in (NEAREST_ON_PAGE + np.subtract(places, NEAREST) @ UNITS_ON_PAGE).tolist()]


def scales() -> list[str]:
    (least_w, most_w), (least_b, most_b) = W_RANGE, B_RANGE
    parts = [wire(seen([(least_w, most_b, 0.45), (least_w, most_b, 0), NEAREST, (most_w, least_b, 0)]), GREY)]
    parts.append(wire(seen([(most_w, least_b, 0), (most_w, least_b, wall.error(most_w, least_b))]), GREY, 1))
    ticks: list[tuple[float, tuple[float, float, float], int, int]]  # value, place, pixels right and down
    ticks = [(w, (w, most_b, 0), -10, 24) for w in (4, 4.5, 5, 5.5)]
    ticks += [(b, (most_w, b, 0), 34, 17) for b in (-3, -2.5, -2)]
    ticks += [(error, (least_w, most_b, error), -32, 0) for error in (0, 0.2, 0.4)]
    for value, place, right, down in ticks:
        ((x, y),) = seen([place])
        parts += [wire([(x, y), (x + right / 3, y + down / 3)], GREY), text(x + right, y + down, exact(value), TEXT)]
    names = {
        "weight w": ((4.5, most_b, 0), -50, 58),
        "bias b": ((most_w, -2.4, 0), 96, 52),
        "loss": ((least_w, most_b, 0.45), -8, -20),
    }
    for name, (place, right, down) in names.items():
        ((x, y),) = seen([place])
        parts.append(text(x + right, y + down, name, TEXT))
    return parts


@cache
def landscape() -> str:
    """The error surface. Steeper is darker. From this side no part of the surface hides another."""
    mesh, parts = wall.surface(), []
    for row, column in np.ndindex(mesh.shape[0] - 1, mesh.shape[1] - 1):
        corners = mesh[[row, row, row + 1, row + 1], [column, column + 1, column + 1, column]]
        _, run, rise = corners[1] + corners[2] - corners[0] - corners[3]
        parts.append(facet(seen(corners), GREY, 0.1 + 0.45 * np.tanh(abs(rise / run) / 2)))
    parts += [wire(seen(thread), faded(GREY, 0.6), 0.8) for thread in (*mesh, *mesh.swapaxes(0, 1))]
    return "".join(parts + scales())


def exit_point(start: Array, end: Array) -> tuple[float, float, float]:
    """Where a step from (w, b) to (w, b) crosses the edge of the drawn part, on the surface."""
    edge = np.clip(end, *np.transpose([W_RANGE, B_RANGE]))
    share = ((edge - start)[edge != end] / (end - start)[edge != end]).min()
    w, b = (start + share * (end - start)).tolist()
    return w, b, wall.error(w, b)


def thinned(count: int) -> Array:
    return np.unique(np.linspace(0, count - 1, MOST_POINTS).round().astype(int))


def path(run: Descent, colour: str, size: float) -> tuple[str, str, str]:
    """A dot for each update while the run is in the picture, a mark for how that ends, and the same in words."""
    places = np.column_stack([run.w, run.b, run.error])
    inside = (run.w == run.w.clip(*W_RANGE)) & (run.b == run.b.clip(*B_RANGE))
    count = len(places) if inside.all() else int(inside.argmin())
    route = seen(places[thinned(count)])
    dots = wire(route, faded(colour, 0.3), 1) + "".join(patch(*at, size, size, colour, corner=size) for at in route)
    if inside.all():
        return dots, box(*route[-1], 18, 18, colour=colour, shade=1, corner=9), "ends at the large dot"
    exit_arrow = arrow([route[-1], *seen([exit_point(*places[count - 1 : count + 1, :2])])], colour, 6)
    return dots, exit_arrow, "leaves the picture"


def surface_picture(names: dict[str, str], first: dict[str, Descent], summary: str) -> Picture:
    """The surface with both descents. The two paths start as one, so the dots underneath are larger."""
    dots, marks, fates = zip(*(path(first[key], COLOURS[key], DOTS[key]) for key in names), strict=True)
    captions = [
        text(
            WIDTH - 4,
            HEIGHT - 46 + 30 * row,
            f"{names[key]}: {veiled_label(fates[row])}",
            TEXT,
            "end",
            COLOURS[key],
            bold=True,
        )
        for row, key in enumerate(names)
    ]
    run = first["unclipped"]
    ((x, y),) = seen([(run.w[0], run.b[0], run.error[0])])
    start = box(x, y, 13, 13, corner=7), text(x + 12, y + 10, "start", TEXT, "start", bold=True)
    records = [("run", "update", "w", "b", "error")] + [
        (key, update + 1, first[key].w[update], first[key].b[update], first[key].error[update])
        for key in names
        for update in thinned(len(first[key].w)).tolist()
    ]
    drawn = svg(WIDTH, HEIGHT, landscape(), veiled(*dots, *marks), *start, *captions)
    return Picture("surface", "The loss surface, and the path of the first run", summary, drawn, records)


def smoothed_error(runs: Sequence[Descent], updates: int) -> tuple[Array, Array]:
    return trailing(padded([run.error for run in runs], updates), LAST, robust=True)


def error_chart(names: dict[str, str], runs: dict[str, Sequence[Descent]], updates: int, summary: str) -> Chart:
    traces = []
    for key, name in names.items():
        meta = unaffected_by("steps", "cell", *["clip"] * (key == "unclipped"))
        traces += spread(name, *smoothed_error(runs[key], updates), COLOURS[key], mode="lines", meta=meta)
    top = max(0.11, 1.08 * extent(trace["y"] for trace in traces)[1])
    layout = frame(count_axis("update", 0, updates), axis("loss", -top / 40, top))
    return Chart("error", "Loss", summary, traces, layout)


def outcome(name: str, runs: Sequence[Descent], updates: int) -> str:
    x, errors = smoothed_error(runs, updates)
    when = "the loss ends at" if x[-1] == updates else f"at update {x[-1]:,} the loss is"
    return f"{name}, {when} <b>{readable(median(errors)[-1], 2)}</b>."


def worked(settings: Settings, run: Descent) -> str:
    update = int(run.grad_norm.argmax())
    network = equation(
        r"x_t = w\,\sigma(x_{t-1}) + b, \quad x_0 = 0.5, \quad",
        r"\text{loss} = (\sigma(x_{50}) - 0.7)^2",
        caption=f"At <i>w</i> = 5, the loss is {fixed(wall.error(5, -2.61), 4)} for <i>b</i> = −2.61 "
        f"and {fixed(wall.error(5, -2.62), 4)} for <i>b</i> = −2.62.",
    )
    caption = f"Without clipping, at update {update + 1}, which has the first run's largest gradient."
    return network + update_equation(settings.lr, float(run.grad_norm[update]), None, caption)


def wall_board(settings: Settings, runs: dict[str, Sequence[Descent]]) -> Board:
    clips = {"unclipped": None} | ({"clipped": settings.clip} if settings.clip else {})
    names = {key: "Clipped" if clip else "Not clipped" for key, clip in clips.items()}
    sentence = " ".join(outcome(treatment(clip), runs[key], settings.updates) for key, clip in clips.items())
    sentence += " Move the threshold to turn clipping on." * (settings.clip is None)
    panels = [
        surface_picture(names, {key: runs[key][0] for key in names}, sentence),
        error_chart(names, runs, settings.updates, sentence),
    ]
    note = (
        f"Each dot is one update. The curves are moving medians of {LAST} updates: {over_seeds(len(runs['clipped']))}."
    )
    return Board(panels, '"surface error" 1fr / 2fr 1fr', sentence, note, worked(settings, runs["unclipped"][0]))
