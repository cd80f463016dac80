"""The first start of a server, with an empty kernel cache."""

import subprocess
import sys
import threading

import pytest
from numba import njit
from numba.core import event

from rnnviz.cells.kernels import compiled
from rnnviz.core.plan import pooled
from rnnviz.serving import pool as pool_module
from rnnviz.serving.compiler import Compiler
from rnnviz.training import kernel_sets
from tests.servers import ROOT
from tests.serving.parts import PATIENCE, Work, finish, plan

COLD_START = """
import numpy as np
from numba.core import event

from rnnviz.serving.compiler import COMPILER, Compiling
from rnnviz.cells.kernels.compiled import CACHE_FOLDER
from rnnviz.training.optimisers import clip_norm

def work():
    return clip_norm(np.array([3, 4], np.float32), 10.0)

COMPILER.start()
with event.install_recorder("numba:run_pass") as passes:
    assert COMPILER.wait_for(work) == 5
assert not passes.buffer, "It compiled in this process."
print(*(file.name for file in CACHE_FOLDER.rglob("*.nbi")))
"""


def test_only_the_set_that_is_called_is_compiled_and_by_another_process(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    done = subprocess.run([sys.executable, "-c", COLD_START], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "optimisers.clip" in done.stdout and "train" not in done.stdout and "carry_back" not in done.stdout


class HeldCompiler(Compiler):
    """Its other process ends on `finished`, and saves nothing."""

    def __init__(self):
        super().__init__()
        self.begun, self.finished = threading.Event(), threading.Event()

    def _run(self, name):
        self.begun.set()
        self.finished.wait(PATIENCE)


@pytest.fixture
def double(monkeypatch, tmp_path):
    """A kernel that has never been compiled, as the only set. The set's own job calls it with a float."""
    kernel = njit(lambda x: 2 * x)
    monkeypatch.setattr(kernel_sets, "SETS", {"double": (lambda: kernel(1.0), (kernel,))})
    monkeypatch.setattr(compiled, "CACHE_FOLDER", tmp_path)
    return kernel


@pytest.fixture
def compiler(monkeypatch):
    monkeypatch.setattr(pool_module, "COMPILER", compiler := HeldCompiler())
    compiler.start()
    return compiler


@pytest.mark.parametrize("x", [21.0, 21], ids=["as its set calls it", "with other types"])
def test_work_that_lacks_a_kernel_waits_and_holds_up_nobody(pool, compiler, double, x):
    waiting = pool.submit("ann", pooled(double, x, cost=0.1))
    pool.release()
    assert compiler.begun.wait(PATIENCE)
    finish(pool, pool.submit("bob", plan(Work("needs no kernel"))))  # on the only worker
    assert waiting.compiling and not waiting.all_in.is_set() and not double.signatures
    compiler.finished.set()
    finish(pool, waiting)
    assert list(waiting.values().values()) == [42] and not waiting.compiling


def test_a_kernel_that_cannot_be_compiled_is_logged_and_leaves_nobody_waiting(pool, compiler, double, caplog):
    class Broken(event.Listener):
        def on_start(self, compiling):
            raise MemoryError

        def on_end(self, compiling):
            pass

    compiler.finished.set()
    with event.install_listener("numba:run_pass", Broken()):
        finish(pool, request := pool.submit("ann", pooled(double, 1.0, cost=0.1)))
    assert request.failed and "Compiling failed with MemoryError" in caplog.text
