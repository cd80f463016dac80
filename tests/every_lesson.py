"""What the checks that run over every lesson need to know about one."""

import json
from functools import lru_cache
from importlib import import_module
from importlib.util import find_spec

import numpy as np

from rnnviz.charts.board import encode
from rnnviz.core.plan import single
from rnnviz.core.settings import spelled
from rnnviz.core.threads import one_blas_thread
from rnnviz.lectures.guides import guide_of
from rnnviz.lessons import LESSONS, page_of, views_of
from rnnviz.serving.scene import Scene

# What the frame does alike for every lesson is tried on one that computes at once and one that trains.
SAMPLE = ["scalar", "truncation"]
VIEWS = [(lesson, view) for lesson in LESSONS for view in views_of(lesson).VIEWS]


def main_setting(lesson, view=None):
    return page_of(lesson).controls_of(view or Scene.opening(lesson).view)[0]


def specs_of(lesson):
    return views_of(lesson).Settings.specs()


def brief(lesson):
    """Settings that make a lesson quick, for checks that are not about what it learns. Its tests may set BRIEF."""
    usual = {"updates": 20, "seeds": 2} if "updates" in specs_of(lesson) else {}
    own = find_spec(name := f"tests.lessons.{lesson}.test_{lesson}") and getattr(import_module(name), "BRIEF", None)
    return {name: value for name, value in (own or usual).items() if name in specs_of(lesson)}


def other_value(lesson):
    """A value that the main control can reach, other than the default."""
    spec = specs_of(lesson)[main_setting(lesson)]
    if spec.kind == "text":
        return spec.default[: len(spec.default) // 2].strip() or "a"
    if spec.step:
        moved = (round(spec.default + count * spec.step, 10) for count in (-5, -1, 1))
        return next(value for value in moved if spec.low <= value <= spec.high)
    values = [*spec.choices, *spec.stops] or [spec.default, spec.default + 1]
    at = values.index(spec.default)
    return values[at - 2 if at >= 2 else at + 1]


def ends_of(spec):
    """Both ends of a control, or each of its choices."""
    if spec.kind == "choice":
        return list(spec.choices)
    if spec.kind == "text":
        return ["", "<b>é\n", "a" * spec.high]
    stops = [stop for stop in spec.stops if stop is not None]
    return [spec.low, stops[-1] if stops else spec.high] + [None] * bool(spec.none)


def extremes(lesson):
    """Each setting at each of its ends, with training kept brief."""
    for name, spec in specs_of(lesson).items():
        for value in ends_of(spec):
            if name not in ("updates", "seeds") or value == spec.low:
                yield brief(lesson) | {name: spelled(value)}


@lru_cache(500)
def value_of(part):
    """Kept as the server keeps it, since a lesson's views share most of their work."""
    return single(part).run()


def assembled(plan):
    with one_blas_thread():
        return plan.assemble({part: value_of(part) for part in plan.parts})


def scene_of(lesson, **query):
    scene, problems = Scene.read(lesson, {name: str(value) for name, value in query.items()})
    assert not problems
    return scene


def step_scenes(lesson):
    return [Scene.opening(lesson).at_step(at + 1) for at in range(len(guide_of(lesson).steps))]


def board_of(lesson, **query):
    """The finished board for a URL's parameters, as the browser would get it."""
    return json.loads(encode(assembled(scene_of(lesson, **query).plan())))


def charts_of(board):
    return {panel["name"]: panel for panel in board["panels"] if panel["kind"] == "chart"}


def numbers_of(traces):
    """Playback gets its heatmaps as float32, so all heatmaps are compared at that precision."""
    return [
        {key: trace.get(key) for key in ("name", "x", "y")}
        | {"z": trace.get("z") and list(map(as_float32, trace["z"]))}
        for trace in traces
    ]


def as_float32(row):
    return [value and float(np.float32(value)) for value in row]
