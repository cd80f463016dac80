"""Work done at start-up, so that the first visitor does not pay for it.

`python -m rnnviz.serving.warm_up` fills the kernel cache and stops.
"""

import gc
import os
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from rnnviz.core.plan import Plan
from rnnviz.lectures.files import read_lecture_file
from rnnviz.lectures.guides import guide_of
from rnnviz.lessons import LESSONS, page_of
from rnnviz.serving.compiler import COMPILER
from rnnviz.serving.logs import log, log_failure
from rnnviz.serving.pool import Busy, Pool, TooMuchWork
from rnnviz.serving.scene import Scene
from rnnviz.serving.stops import CORE, controls_with_stops, likeliest_slider, plan_of, preparations, spelled_stops

SLOW_SECONDS = 0.15  # of a first result, past which a class would queue for it
PAGE_LOAD_SECONDS = 8.0  # left to a page that has been asked for, to load and draw
MOST_PAUSED_SECONDS = 60.0  # in all, so that the warm-up also ends on a server that is never idle


def lecture_scenes() -> Iterator[Scene]:
    """The steps of the lecture that the server was started with."""
    if file := os.environ.get("RNNVIZ_LECTURE"):
        with suppress(ValueError):  # the lecture's own page says what is wrong with it
            steps = read_lecture_file(Path(file)).steps
            yield from (Scene.linked(step.lesson, step.query)[0] for step in steps if step.lesson)


def steps_of(lesson: str) -> list[Scene]:
    return [Scene.opening(lesson).at_step(at + 1) for at in range(len(guide_of(lesson).steps))]


def slow_first_results(scene: Scene) -> Iterator[Plan[Any]]:
    """The first results at the stops of the scene's main slider, where they are slow to compute."""
    specs = scene.settings.specs()
    for slider in [name for name in controls_with_stops(scene) if not specs[name].choices][:1]:
        for value in spelled_stops(specs[slider]):
            with suppress(ValueError):  # too much together with the other settings
                firsts = map(plan_of, scene.but(**{slider: value}).plan().rounds[:1])
                yield from (plan for plan in firsts if plan.cost > SLOW_SECONDS)


class Stopped(Exception):
    """The server is shutting down."""


class WarmUp(threading.Thread):
    def __init__(self, pool: Pool) -> None:
        super().__init__(name="warm-up", daemon=True)
        self.pool = pool
        self.warm = False
        self.stopped = threading.Event()
        self._resumes_at = self._paused = 0.0
        self._expected: set[str] = set()
        threadpool_limits(1, "blas")  # a library that is loaded later reads OMP_NUM_THREADS
        COMPILER.start()

    def give_way(self) -> None:
        """Pauses the warm-up while a page loads. Its imports and drawings would take the GIL from that page."""
        self._resumes_at = time.monotonic() + PAGE_LOAD_SECONDS

    def expect(self, lesson: str, query: Mapping[str, str]) -> None:
        """Loads a lesson and begins its work, while its first visitor's browser is still loading the page."""
        if not self.warm and lesson not in self._expected:
            self._expected.add(lesson)
            threading.Thread(target=self._begin, args=[lesson, query], name="warm-up", daemon=True).start()

    def run(self) -> None:
        try:
            self._load_kernels()
            if self.pool.limits.prepare == "on" and self.pool.limits.cache_mb:  # with no cache they would not be kept
                self._pause()
                for plan in self._plans():
                    self._compute(plan)
                    self._pause()
                import_module("pandas")  # for Streamlit's `live="500ms"`. In a page's run it would hold up the class
        except Stopped:
            return
        except Exception as error:
            log_failure("The warm-up", error, personal=False)
            return
        gc.freeze()  # what is loaded by now stays, so the collector need not walk it again
        self.warm = True
        log.info("Ready")

    def stop(self) -> None:
        self.stopped.set()
        COMPILER.stop()

    def _begin(self, lesson: str, query: Mapping[str, str]) -> None:
        with suppress(Exception):  # the page meets the same, and reports it
            page_of(lesson)
            plan = Scene.linked(lesson, query)[0].plan()
            until = time.monotonic() + PAGE_LOAD_SECONDS
            self.pool.submit((self, lesson), plan, lambda: time.monotonic() < until, preview=True)

    def _load_kernels(self) -> None:
        from rnnviz.training.kernel_sets import SETS  # on this thread, so that the server need not wait for Numba

        for name in SETS:
            self._wait_for(COMPILER.load(name))

    def _plans(self) -> Iterator[Plan[Any]]:
        """The work, in the order in which a class is likely to need it. A lesson is imported when its turn comes."""
        yield from (scene.plan() for scene in lecture_scenes())
        yield from (steps_of(lesson)[0].plan() for lesson in CORE)
        yield from (scene.plan() for lesson in CORE for scene in steps_of(lesson)[1:])
        for lesson in LESSONS:
            yield from (steps_of(lesson)[0].plan(), Scene.opening(lesson).plan())
        for scene in [*lecture_scenes(), *(steps_of(lesson)[0] for lesson in CORE), *map(Scene.opening, CORE)]:
            if slider := likeliest_slider(scene):
                yield from preparations(scene, slider, self.pool.at_hand)
        for lesson in LESSONS:
            yield from slow_first_results(Scene.opening(lesson))

    def _compute(self, plan: Plan[Any]) -> None:
        with suppress(Busy, TooMuchWork):
            request = self.pool.submit(self, plan, preview=True)  # so that visitors go first
            self._wait_for(request.all_in)
            if not request.failed:
                plan.assemble(request.values())

    def _pause(self) -> None:
        while time.monotonic() < self._resumes_at and self._paused < MOST_PAUSED_SECONDS:
            self._paused += 0.2
            if self.stopped.wait(0.2):
                raise Stopped

    def _wait_for(self, event: threading.Event) -> None:
        while not self.stopped.is_set():
            if event.wait(0.2):
                return
        raise Stopped


if __name__ == "__main__":
    from rnnviz.training import kernel_sets

    for name in kernel_sets.SETS:
        kernel_sets.load(name)
