"""Makes bundles on all the cores. A part that takes long is computed once, whichever steps need it."""

import math
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

import psutil
from tqdm import tqdm

from rnnviz.core.plan import Part
from rnnviz.publishing.boards import Bundle, save_bundle, save_part

SHARED_SECONDS = 0.02  # a part that costs less is computed where it is needed
BOARD_SECONDS = 0.005  # to assemble and pack one, roughly
START_SECONDS, WORKER_BYTES = 4.0, 1.2e9  # of a process, with PyTorch
BAR = "{l_bar}{bar}| {elapsed}<{remaining}"


def _start_worker() -> None:
    def follow_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to answer
    threading.Thread(target=follow_parent, daemon=True).start()


def _start_all(pool: ProcessPoolExecutor, count: int) -> None:
    """A process inherits blocked signals, so Ctrl-C cannot break into its imports. Windows has no such mask."""
    if sys.platform != "win32":
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            for _ in range(count):
                pool.submit(int)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def _processes(seconds: float) -> Iterator[ProcessPoolExecutor]:
    """As many as the cores, the memory and this much work can use. An error stops them at once."""
    limits = os.cpu_count() or 1, psutil.virtual_memory().available / WORKER_BYTES, seconds / START_SECONDS, 32
    count = max(1, int(min(limits)))
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _start_worker) as pool:
        try:
            _start_all(pool, count)
            yield pool
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            raise


def _wait(seconds: dict[Future[None], float], bar: "tqdm[NoReturn]") -> None:
    for job in as_completed(seconds):
        try:
            job.result()
        except BrokenProcessPool:
            raise OSError("A process was stopped, perhaps for lack of memory. Close other programs.") from None
        bar.update(seconds[job])


def make(bundles: Sequence[Bundle], folder: Path) -> None:
    """Writes each bundle's file into the folder, and shows the progress."""
    shared: dict[Part, tuple[Bundle, int, int, Path]] = {}
    work = []
    for bundle in bundles:
        saved, light = {}, set()
        for board in range(len(bundle.changes)):
            for number, part in enumerate(bundle.plan(board).parts):
                if part.cost < SHARED_SECONDS:
                    light.add(part)
                else:
                    job = shared.setdefault(part, (bundle, board, number, folder / f"{len(shared)}.pickle"))
                    saved[board, number] = job[-1]
        work.append((bundle, saved, BOARD_SECONDS * len(bundle.changes) + sum(part.cost for part in light)))
    total = sum(part.cost for part in shared) + sum(seconds for *_, seconds in work)
    bar = tqdm(desc="Computing", total=math.ceil(total), bar_format=BAR, leave=False, mininterval=1, smoothing=0)
    with _processes(total) as pool, bar:
        dearest_first = sorted(shared, key=lambda part: -part.cost)
        _wait({pool.submit(save_part, *shared[part]): part.cost for part in dearest_first}, bar)
        _wait({pool.submit(save_bundle, each, saved, folder / each.name): cost for each, saved, cost in work}, bar)
