import dataclasses
import json
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import numpy as np
import pytest
import torch

import rnnviz
from rnnviz.lessons import LESSONS
from tests.every_lesson import brief
from tests.servers import ROOT


def run(lesson, **given):
    return rnnviz.run(lesson, **brief(lesson) | given)


def fresh_process(code, *arguments, **environment):
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.run(command, cwd=ROOT, env=os.environ | environment, check=True, stdout=subprocess.PIPE).stdout


def test_importing_and_running_scalar_load_nothing_heavy():
    code = "import sys, rnnviz; rnnviz.run('scalar'); print(*sys.modules)"
    loaded = set(fresh_process(code).decode().split())
    assert loaded & {"rnnviz", "streamlit", "torch", "numba", "plotly"} == {"rnnviz"}


def test_a_fresh_process_gives_the_same_bits():
    """Clipping runs in full: it is chaotic enough to turn one different bit into another curve."""
    cases = {lesson: brief(lesson) for lesson in LESSONS} | {"clipping": {"seeds": 1}}
    code = (
        "import json, pickle, sys, rnnviz\n"
        "results = [vars(rnnviz.run(name, **given)) for name, given in json.loads(sys.argv[1]).items()]\n"
        "assert 'streamlit' not in sys.modules\n"
        "pickle.dump(results, sys.stdout.buffer)"
    )
    there = pickle.loads(fresh_process(code, json.dumps(cases), PYTHONHASHSEED="1", OPENBLAS_NUM_THREADS="2"))
    np.testing.assert_equal(there, [vars(rnnviz.run(name, **given)) for name, given in cases.items()])


@pytest.mark.parametrize("lesson", LESSONS)
def test_threads_do_not_disturb_each_other_or_the_global_generators(lesson):
    before = torch.get_rng_state().numpy(), np.random.get_state()
    alone = [vars(run(lesson, seed=seed)) for seed in range(4)]
    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_equal(list(pool.map(lambda seed: vars(run(lesson, seed=seed)), range(4))), alone)
    np.testing.assert_equal((torch.get_rng_state().numpy(), np.random.get_state()), before)
    with nullcontext() if lesson == "cost" else pytest.raises(AssertionError):  # cost's formulas draw nothing
        np.testing.assert_equal(alone[0], alone[1])


@pytest.mark.parametrize("lesson", ["flow", "clipping", "truncation", "gates"])
def test_runs_are_counted_up_from_the_seed(lesson):
    field = "log10_input_gradient_by_seed" if lesson == "flow" else "loss"
    three, last = (getattr(run(lesson, seed=seed, seeds=seeds), field) for seed, seeds in ((4, 3), (6, 1)))
    np.testing.assert_array_equal(three[2:], last)


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_result_is_frozen(lesson):
    result = run(lesson)
    name = dataclasses.fields(result)[0].name
    with pytest.raises(dataclasses.FrozenInstanceError):
        setattr(result, name, None)
    values = [each for value in vars(result).values() for each in (value.values() if type(value) is dict else [value])]
    arrays = [value for value in values if isinstance(value, np.ndarray)]
    assert arrays and not any(array.flags.writeable for array in arrays)


@pytest.mark.parametrize("name", ["nope", "", "settings", "../cli", None, ["scalar"]])
def test_an_unknown_experiment_is_refused_with_the_choices(name):
    with pytest.raises(ValueError, match="There is no experiment .* Choose from .*scalar, "):
        rnnviz.run(name)
