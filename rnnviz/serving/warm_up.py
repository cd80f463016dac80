"""Work done at start-up, so that the first visitor does not pay for it.

`python -m rnnviz.serving.warm_up` fills the kernel cache and stops.
"""

import gc
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

import numpy as np

from rnnviz.cells.kernels.compiled import CACHE_FOLDER
from rnnviz.cells.kernels.reach import log10_input_gradient
from rnnviz.cells.kernels.unroll import record
from rnnviz.core.plan import Plan
from rnnviz.core.threads import blas
from rnnviz.lectures.guides import guide_of
from rnnviz.lessons import CHAPTERS, GOALS, LESSONS
from rnnviz.serving.logs import log, log_failure
from rnnviz.serving.pool import Busy, Pool, TooMuchWork
from rnnviz.serving.scene import Scene
from rnnviz.serving.stops import live_sliders, stops_plan
from rnnviz.training.tasks import Sum
from rnnviz.training.trainer import Recipe

WARM_MARK = CACHE_FOLDER and CACHE_FOLDER / "warm"


def load_kernels() -> None:
    """A tiny training run and a gradient's reach call every kernel, in both precisions."""
    recipe = Recipe(Sum(2), "rnn", 2, "sgd", lr=0.01, updates=1, seed=0, clip=1.0)
    list(recipe.compute())
    weights = recipe.first_model().weights
    log10_input_gradient("rnn", weights, record("rnn", weights, np.ones((2, 1, 1))), np.ones(2))
    if WARM_MARK:
        WARM_MARK.touch()


class Stopped(Exception):
    """The server is shutting down."""


class WarmUp(threading.Thread):
    def __init__(self, pool: Pool) -> None:
        super().__init__(name="warm-up", daemon=True)
        self.pool = pool
        self.warm = False
        self.stopped = threading.Event()
        # Another process compiles: here it would hold up every page, and keep the compiler's memory for good.
        cold = WARM_MARK and not WARM_MARK.exists()
        # It is silent, also on Ctrl-C. If it fails, this thread meets the same failure and logs it.
        self.compiler = subprocess.Popen([sys.executable, "-m", __name__], stderr=subprocess.DEVNULL) if cold else None

    def run(self) -> None:
        try:
            self._load_kernels()
            if self.pool.limits.prepare == "on" and self.pool.limits.cache_mb:  # with no cache they would not be kept
                self._compute_defaults()
        except Stopped:
            return
        except Exception as error:
            log_failure("The warm-up", error, personal=False)
            return
        gc.freeze()  # what is loaded by now stays, so the collector need not walk it again
        self.warm = True
        log.info("Ready")

    def _load_kernels(self) -> None:
        try:
            if self.compiler:
                log.info("Compiling the kernels, once")
                self.compiler.wait()
            if self.stopped.is_set():
                raise Stopped
            blas().limit(limits=1)
            load_kernels()
        finally:
            self.pool.open_for_kernels()  # after a failure too: a visitor is then told, and not left waiting

    def _compute_defaults(self) -> None:
        """Each guide's first step and each lesson's defaults, and then the other steps of the core path."""
        defaults = [Scene.opening(lesson) for lesson in LESSONS]
        scenes = [scene.at_step(1) for scene in defaults] + defaults
        for lesson in (lesson.name for chapter in GOALS for lesson in CHAPTERS[chapter]):
            scenes += [Scene.opening(lesson).at_step(at + 1) for at in range(1, len(guide_of(lesson).steps))]
        for scene in scenes:
            self._compute(scene.plan())
            for slider in live_sliders(scene) if scene.guide <= 1 else ():
                self._compute(stops_plan(scene, slider))

    def _compute(self, plan: Plan[Any]) -> None:
        with suppress(Busy, TooMuchWork):
            request = self.pool.submit(self, plan, preview=True)  # so that visitors go first
            while not request.all_in.wait(0.2):
                if self.stopped.is_set():
                    raise Stopped
            plan.assemble(request.values())

    def stop(self) -> None:
        self.stopped.set()
        if self.compiler:
            self.compiler.terminate()


if __name__ == "__main__":
    load_kernels()
