"""What is compiled, and when. Each check is a new process, since a kernel stays loaded."""

import os
import subprocess
import sys

from rnnviz.training import kernel_sets

FIRST_START = """
import threading
from rnnviz.training.kernel_sets import *

assert not any(map(load_if_cached, SETS))
with without_compiling():
    other = threading.Thread(target=load, args=["optimisers"])  # another thread is free to compile
    other.start()
    other.join()
    try:
        list(Recipe(Sum(3), "lstm", 4, "adam", 0.01, updates=2, seed=0).compute())
    except NotCompiled as refusal:
        print(refusal.name)
"""

SECOND_START = """
from rnnviz.training.kernel_sets import *

print(*filter(load_if_cached, SETS))
"""

EVERY_KIND_OF_RUN = """
from itertools import product
from rnnviz.training.kernel_sets import *
from rnnviz.training.tasks import Copy, Echo

with without_compiling():
    tasks = Sum(1), Echo(3, 2), Copy(6, 2)
    for task, cell, hidden, optimiser in product(tasks, ["rnn", "gru", "lstm"], [1, 5], ["sgd", "adam"]):
        recipe = Recipe(task, cell, hidden, optimiser, 1, updates=2, seed=0, clip=1, snapshots=1)
        *_, (_, run) = recipe.compute()
        weights, (x, _) = run.models[2].weights, next(recipe.data(1))
        log10_input_gradient(cell, weights, record(cell, weights, x[0]), run.models[2].head[0, :-1])
print(*(len(each.dispatcher().signatures) for each in (train_windows, forward, carry_back)))
"""


def printed(code, **variables):
    done = subprocess.run([sys.executable, "-c", code], env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_a_set_is_refused_until_it_is_compiled_and_is_then_found_by_the_next_process(tmp_path):
    assert printed(FIRST_START, NUMBA_CACHE_DIR=str(tmp_path)) == ["training"]
    assert printed(SECOND_START, NUMBA_CACHE_DIR=str(tmp_path)) == ["optimisers"]


def test_the_sets_serve_every_cell_task_and_size_with_one_version_of_each_kernel():
    for name in kernel_sets.SETS:
        kernel_sets.load(name)
    assert printed(EVERY_KIND_OF_RUN) == ["1", "1", "1"]
