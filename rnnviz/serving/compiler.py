"""Compiles the server's kernels in other processes, each set when it is first called.

In the server's own process, the compiler would hold up every page, and keep its memory for good.
`python -m rnnviz.serving.compiler SET` compiles one set into the cache.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from rnnviz.serving.logs import log, log_failure

Value = TypeVar("Value")
NOTICE = "Compiling the numerical code for this computer. This takes about 15 seconds, and is done only once."


class Compiling(Exception):
    """A kernel was called before it was compiled. Do the work again once `done` is set."""

    def __init__(self, done: threading.Event) -> None:
        self.done = done


class Compiler:
    def __init__(self) -> None:
        self._guarding = False
        self._lock = threading.Lock()
        self._loaded: dict[str, threading.Event] = {}
        self._processes: list[subprocess.Popen[bytes]] = []

    def start(self) -> None:
        """From now on, compile elsewhere. A program that is no server compiles in its own process."""
        self._guarding = True

    def stop(self) -> None:
        with self._lock:
            self._guarding = False
            for process in self._processes:
                process.terminate()

    def load(self, name: str) -> threading.Event:
        """Begins to load a set of kernels, unless that has begun. The event is set at the end, even of a failure."""
        with self._lock:
            if name not in self._loaded:
                self._loaded[name] = threading.Event()
                threading.Thread(target=self._load, args=[name], name="compiler", daemon=True).start()
            return self._loaded[name]

    @contextmanager
    def elsewhere(self) -> Iterator[None]:
        """Within this, a call of a kernel that is not compiled yet starts its compilation, and raises Compiling."""
        if not self._guarding:
            yield
            return
        from rnnviz.training.kernel_sets import SETS, NotCompiled, without_compiling

        if all(name in self._loaded and self._loaded[name].is_set() for name in SETS):
            self._guarding = False
        try:
            with without_compiling():
                yield
        except NotCompiled as missing:
            # If its own set has been tried, the call has to compile here, which it may once all sets have been.
            events = map(self.load, [missing.name, *SETS])
            raise Compiling(next((each for each in events if not each.is_set()), self.load(missing.name))) from None

    def wait_for(self, work: Callable[[], Value]) -> Value:
        """Does the work, and waits for any kernel that it lacks. This is for a thread that nobody else needs."""
        while True:
            try:
                with self.elsewhere():
                    return work()
            except Compiling as compiling:
                compiling.done.wait()

    def _load(self, name: str) -> None:
        try:
            from rnnviz.cells.kernels.compiled import CACHE_FOLDER
            from rnnviz.training import kernel_sets

            if CACHE_FOLDER and not kernel_sets.load_if_cached(name):
                log.info("Compiling the kernels for %s, once", name)
                self._run(name)
            if self._guarding:
                kernel_sets.load(name)  # this compiles only if nothing could be saved, as on a full disk
        except Exception as error:
            log_failure("Compiling", error, personal=False)
        finally:
            self._loaded[name].set()

    def _run(self, name: str) -> None:
        with self._lock:
            if not self._guarding:
                return
            # It is silent, also on Ctrl-C. If it fails, this process meets the same failure and logs it.
            process = subprocess.Popen([sys.executable, "-m", __name__, name], stderr=subprocess.DEVNULL)
            self._processes.append(process)
        process.wait()


COMPILER = Compiler()

if __name__ == "__main__":
    with suppress(AttributeError, OSError):  # Windows has no such call, and a sandbox may forbid it
        os.setpriority(os.PRIO_PROCESS, 0, 10)  # pages, and a browser, go first
    from rnnviz.training.kernel_sets import load

    load(sys.argv[1])
