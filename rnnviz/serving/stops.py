"""A board for each stop of a slider, sent ahead so that the browser can follow a drag."""

import math
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from rnnviz.charts.board import Board, encode
from rnnviz.core.plan import Memory, Part, Plan, single
from rnnviz.core.settings import Spec
from rnnviz.lessons import LESSONS, page_of
from rnnviz.serving.scene import Scene

MOST_STOPS, FEWEST_STOPS = 100, 7
# Past these a drag snaps to fewer stops. The bytes are those sent for all the sliders of a view together.
MOST_SECONDS, MOST_BYTES = 4.0, 2_300_000
MOST_UNZIPPED_BYTES = 12_000_000  # for one slider
GZIP = 31  # as zlib names the format


def slider_values(spec: Spec) -> list[float]:
    if not spec.step:
        return [stop for stop in spec.stops if stop is not None]
    count = round((spec.high - spec.low) / spec.step)
    stride = 1 if count <= MOST_STOPS else math.ceil(count / 60)
    return [round(spec.low + index * spec.step, 10) for index in range(0, count + 1, stride)]


def live_sliders(scene: Scene) -> list[str]:
    """The sliders on show that the board follows during a drag."""
    return [name for name in page_of(scene.lesson).controls_of(scene.view) if name in LESSONS[scene.lesson].live]


@dataclass(frozen=True)
class Stops:
    """A part whose value is gzipped JSON: a list of [slider value, board]."""

    scene: Scene
    slider: str
    cost: float = 1.0

    @cached_property
    def memory(self) -> Memory:
        """The memory of one stop's plan. None is much larger than that of the scene, or of the slider's last stop."""
        scenes = [self.scene]
        with suppress(ValueError):
            scenes.append(self.scene.but(**{self.slider: slider_values(self.scene.settings.specs()[self.slider])[-1]}))
        working = MOST_BYTES + max(scene.plan().peak_bytes(workers=1) for scene in scenes)
        return Memory(working, kept=MOST_BYTES, paused=working)

    def plans(self) -> dict[float, Plan[Board]]:
        plans = {}
        for value in slider_values(self.scene.settings.specs()[self.slider]):
            with suppress(ValueError):  # too much together with the other settings
                plans[value] = self.scene.but(**{self.slider: value}).plan()
        while len(plans) >= FEWEST_STOPS:
            if sum(part.cost for part in {part for plan in plans.values() for part in plan.parts}) <= MOST_SECONDS:
                return plans
            plans = dict(list(plans.items())[::2])
        return {}

    def compute(self) -> Iterator[tuple[float, bytes | None]]:
        plans, most_bytes = self.plans(), MOST_BYTES / max(1, len(live_sliders(self.scene)))
        zipper = zlib.compressobj(level=1, wbits=GZIP)
        zipped, unzipped_bytes = zipper.compress(b"["), 0
        values: dict[Part, Any] = {}
        for done, (value, plan) in enumerate(plans.items()):
            if done and max(len(zipped) / most_bytes, unzipped_bytes / MOST_UNZIPPED_BYTES) > done / len(plans):
                continue  # ahead of the budget, so leave this one out
            values = {part: values[part] for part in plan.parts if part in values}  # lines that the slider leaves be
            for part in plan.parts:
                if part not in values:
                    for _, values[part] in part.compute():  # noqa: B020
                        yield done / len(plans), None
            before = zipper.copy()
            frame = b"," * bool(unzipped_bytes) + encode([value, replace(plan.assemble(values), worked="")])
            more = zipper.compress(frame) + zipper.flush(zlib.Z_SYNC_FLUSH)
            if len(zipped) + len(more) <= most_bytes:
                zipped, unzipped_bytes = zipped + more, unzipped_bytes + len(frame)
            else:
                zipper = before
            yield done / len(plans), None
        yield 1.0, zipped + zipper.compress(b"]") + zipper.flush()


def stops_plan(scene: Scene, slider: str) -> Plan[bytes]:
    """The boards for a slider's stops. The slider's own value does not matter."""
    default = {slider: scene.settings.specs()[slider].default}
    part = Stops(replace(scene.content, settings=scene.settings.model_copy(update=default)), slider)
    return single(part)
