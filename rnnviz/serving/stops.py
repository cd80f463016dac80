"""The stops of a slider, and a board for each, so that the browser can follow a drag. A choice's stops are its values.

Each board is a part of its own, and so is each run behind it. The pool's cache shares them with the whole class.
"""

import math
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

from rnnviz.charts.board import encode
from rnnviz.charts.film import with_opening
from rnnviz.core.plan import Call, Memory, Part, Plan
from rnnviz.core.settings import BaseSettings, Spec, spelled
from rnnviz.lessons import GOALS, ORDER, page_of
from rnnviz.serving.scene import Scene

MOST_STOPS = 100  # of an evenly spaced slider; past this, only some of its positions are stops
# Past any of these, a slider is too dear to follow. The first two count the first seed at all its stops.
MOST_SECONDS, MOST_KEPT_BYTES = 20.0, 32e6
MOST_SECONDS_FOR_ONE, MOST_BYTES_FOR_ONE = 3.0, 50e6
LONG_ARRAY = re.compile(rb"(\[[-+\d.,e\[\]nul]{8000,})")
CORE = [lesson for chapter in GOALS for lesson in ORDER[chapter]]
AtHand = Callable[[Iterable[Part]], dict[Part, Any]]


def slider_values(spec: Spec) -> list[float]:
    if not spec.step:
        return [stop for stop in spec.stops if stop is not None]
    count = round((spec.high - spec.low) / spec.step)
    stride = 1 if count <= MOST_STOPS else math.ceil(count / 60)
    return [round(spec.low + index * spec.step, 10) for index in range(0, count + 1, stride)]


def spelled_stops(spec: Spec) -> list[str]:
    """A control's stops in order, as a link spells them. A box has none."""
    stops = [*spec.choices] or [spelled(value + 0) for value in slider_values(spec)]
    if stops and spec.none:  # at the top end it stands for no limit, as for clipping
        stops.insert(0 if spec.step else len(stops), spelled(None))
    return stops


def controls_with_stops(scene: Scene) -> list[str]:
    """The sliders and choices on show, the main one first."""
    page, specs = page_of(scene.lesson), scene.settings.specs()
    shown = [name for name in page.controls_of(scene.view) if name not in page.idle(scene.settings)]
    return [name for name in shown if specs[name].choices or specs[name].step or specs[name].stops]


def likeliest_slider(scene: Scene) -> str:
    """On the core path, the slider that the guide's step points at, or else the main one. Elsewhere it is ""."""
    sliders = [name for name in controls_with_stops(scene) if not scene.settings.specs()[name].choices]
    pointed = [name for name in sliders if scene.step and name in scene.step.focus]
    return next(iter(pointed + sliders), "") if scene.lesson in CORE else ""


def with_one_seed(scene: Scene) -> Scene:
    def cut(settings: Any) -> Any:
        return settings and settings.model_copy(update={"seeds": 1})

    return replace(scene, settings=cut(scene.settings), pinned=cut(scene.pinned))


def are_affordable(parts: Iterable[Part]) -> bool:
    distinct = set(parts)
    seconds, kept = sum(part.cost for part in distinct), sum(part.memory.kept for part in distinct)
    return seconds <= MOST_SECONDS and kept <= MOST_KEPT_BYTES


class Stop(NamedTuple):
    """The work behind the boards at one stop."""

    first_seed: list[Part]
    all_seeds: list[Part]
    peak_bytes: float

    @property
    def has_more_seeds(self) -> bool:
        return self.first_seed != self.all_seeds


class Survey(NamedTuple):
    stops: dict[str, Stop]  # by spelled value; empty if the slider is too dear
    all_seeds_are_affordable: bool = False


@dataclass(frozen=True)
class Sweep:
    """One control of a scene, at all its stops."""

    scene: Scene
    control: str

    @cached_property
    def _hash(self) -> int:
        return hash((self.scene, self.control))

    def __hash__(self) -> int:
        """Worked out once, since one request looks up hundreds of parts that hold the sweep."""
        return self._hash

    @classmethod
    def of(cls, scene: Scene, control: str) -> Self:
        """The same sweep, whatever the control's own value."""
        settings: BaseSettings = scene.settings
        unset = {control: settings.specs()[control].default} | dict.fromkeys(settings.LET_GO.get(control, ()))
        return cls(replace(scene.content, settings=settings.model_copy(update=unset)), control)

    def at(self, value: str) -> Scene:
        return self.scene.but(**{self.control: value})

    @property
    def survey(self) -> Part:
        """A part whose value is the Survey. Planning a hundred boards is itself too much work for a web route."""
        return Call(_surveyed, (self,), cost=0.05, memory=Memory(kept=300_000))


def _surveyed(sweep: Sweep) -> Iterator[tuple[float, Survey | None]]:
    values, stops = spelled_stops(sweep.scene.settings.specs()[sweep.control]), {}
    for done, value in enumerate(values):
        with suppress(ValueError):  # too much together with the other settings
            scene = sweep.at(value)
            plan = scene.plan()
            first = with_one_seed(scene).plan() if len(plan.rounds) > 1 and "seeds" in scene.settings.specs() else plan
            stops[value] = Stop(first.parts, plan.parts, plan.peak_bytes(workers=1))
            if first.cost > MOST_SECONDS_FOR_ONE or stops[value].peak_bytes > MOST_BYTES_FOR_ONE:
                stops.clear()
                break
        if done % 10 == 9:
            yield done / len(values), None
    if not are_affordable(part for stop in stops.values() for part in stop.first_seed):
        stops.clear()
    yield 1.0, Survey(stops, are_affordable(part for stop in stops.values() for part in stop.all_seeds))


class Packed(NamedTuple):
    """A board's JSON in compressed pieces. A long array is a piece by itself, since other stops may have it too."""

    pieces: list[bytes]
    unpacked_bytes: int
    complete: bool  # it is the page's own board, but for the worked equation


@dataclass(frozen=True)
class StopBoard:
    """A part whose value is the Packed board at one stop. It computes any run that is not at hand."""

    sweep: Sweep
    value: str
    all_seeds: bool
    stop: Stop = field(compare=False)
    at_hand: AtHand = field(compare=False)
    cost: float = 0.005

    @property
    def runs(self) -> list[Part]:
        return self.stop.all_seeds if self.all_seeds else self.stop.first_seed

    @property
    def memory(self) -> Memory:
        return Memory(self.stop.peak_bytes, kept=50_000)

    def compute(self) -> Iterator[tuple[float, Packed | None]]:
        scene, values = self.sweep.at(self.value), self.at_hand(self.runs)
        plan = (scene if self.all_seeds else with_one_seed(scene)).plan()
        for part in plan.parts:
            if part not in values:
                for _, values[part] in part.compute():  # noqa: B020
                    yield 0.0, None
        board = plan.assemble(values)
        if not self.all_seeds:
            board = with_opening(board, f"<b>1 seed of {dict(scene.settings)['seeds']}:</b> ")
        lighter = {panel.name: panel.lighter() for panel in board.panels if hasattr(panel, "lighter")}
        text = encode(replace(board, panels=[lighter.get(panel.name, panel) for panel in board.panels], worked=""))
        yield 1.0, Packed([*map(zlib.compress, LONG_ARRAY.split(text))], len(text), self.all_seeds and not lighter)


def first_boards(sweep: Sweep, stops: Mapping[str, Stop], at_hand: AtHand) -> dict[str, StopBoard]:
    """By value, the board that is soonest to be had: that of the first seed."""
    return {value: StopBoard(sweep, value, not stop.has_more_seeds, stop, at_hand) for value, stop in stops.items()}


def plan_of(parts: Iterable[Part]) -> Plan[Mapping[Part, Any]]:
    """A plan of one round, so that the pool keeps all of it among the previews."""
    return Plan([list(parts)], lambda values: values)


def preparations(scene: Scene, control: str, at_hand: AtHand) -> Iterator[Plan[Any]]:
    """Plans that put the first seed's board at every stop into the cache. Compute each before taking the next."""
    sweep = Sweep.of(scene, control)
    yield plan_of([sweep.survey])
    for survey in at_hand([sweep.survey]).values():
        boards = first_boards(sweep, survey.stops, at_hand).values()
        for board in boards:
            yield plan_of(board.runs)
        yield plan_of(boards)
