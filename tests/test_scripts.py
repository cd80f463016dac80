"""The scripts that a visitor downloads, run as files in a Python that cannot import rnnviz."""

import ast
import re
import subprocess
import sys

import numpy as np
import pytest

import rnnviz
from rnnviz import export
from rnnviz.lessons import LESSONS, experiment_of, page_of, views_of
from rnnviz.lessons.flow import experiment as flow

# One process serves every script, because PyTorch takes seconds to load.
RUNNER = """
import contextlib, io, runpy, sys
sys.modules.update(rnnviz=None, numba=None)  # importing either now fails
for path in sys.stdin:
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        runpy.run_path(path.strip(), run_name="__main__")
    print(ascii(printed.getvalue()), flush=True)
"""


@pytest.fixture(scope="module")
def output_of(tmp_path_factory):
    folder = tmp_path_factory.mktemp("downloads")
    command = [sys.executable, "-I", "-c", RUNNER]
    with subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as python:

        def run(lesson, **given):
            script = export.as_script(lesson, views_of(lesson).Settings.checked(given))
            (folder / f"{lesson}.py").write_text(script, "utf-8")
            print(f"{lesson}.py", file=python.stdin, flush=True)
            return ast.literal_eval(python.stdout.readline())

        yield run


def numbers(pattern, text):
    return np.array(re.findall(pattern, text), float)


def test_the_four_lessons_have_scripts():
    assert {"scalar", "flow", "clipping", "truncation"} <= set(filter(export.has_script, LESSONS))


@pytest.mark.parametrize("lesson", list(filter(export.has_script, LESSONS)))
def test_every_setting_reaches_a_short_script_that_uses_it(lesson):
    model = views_of(lesson).Settings
    others = {
        name: next(choice for choice in spec.choices if choice != spec.default) if spec.choices else spec.default + 1
        for name, spec in model.specs().items()
        if name in experiment_of(lesson).Settings.specs() or name in page_of(lesson).controls  # the first view's
    }
    script = export.as_script(lesson, model.checked(others))
    assert script.isascii() and len(script.splitlines()) < 80
    for name, value in others.items():
        assert ast.literal_eval(re.search(rf"(?m)^{name.upper()}\b.*? = (\S+)", script)[1]) == value
        assert len(re.findall(rf"\b{name.upper()}\b", script)) > 1


@pytest.mark.parametrize(
    "given",
    [
        {},
        {"w": 0, "steps": 1},
        {"w": -3, "steps": 1000},
        {"w": 2, "activation": "tanh", "skip": 100},
        {"w": 3, "activation": "tanh", "noise": 10, "steps": 1000, "seed": 7},
    ],
    ids=str,
)
def test_scalar_prints_the_pages_digits(output_of, given):
    printed = np.loadtxt(output_of("scalar", **given).splitlines(), skiprows=1, usecols=1)
    np.testing.assert_allclose(printed, rnnviz.run("scalar", **given).log10_gradient, rtol=0, atol=1e-6)


def test_scalar_prints_the_gradients_sign(output_of):
    printed = np.loadtxt(output_of("scalar", w=-1.5, steps=5).splitlines(), skiprows=1, usecols=2)
    np.testing.assert_allclose(printed, (-1.5) ** np.arange(6), rtol=1e-3)


@pytest.mark.parametrize(
    "given",
    [
        {},
        {"steps": 1, "hidden": 1, "forget_bias": None},
        {"steps": 20, "hidden": 5, "loss": "all", "cell": "lstm1997", "forget_bias": -1.5, "seed": 9, "seeds": 3},
        {"steps": 1000, "forget_bias": 6},
    ],
    ids=str,
)
def test_flow_prints_the_pages_digits(output_of, given):
    _, header, *rows = output_of("flow", **given).splitlines()
    lines = flow.comparison(flow.ComparisonSettings(**given)).run()
    assert header.split() == ["t", *lines]
    expected = [np.median(line.log10_input_gradient_by_seed, axis=0) for line in lines.values()]
    np.testing.assert_allclose(np.loadtxt(rows, ndmin=2).T[1:], expected, rtol=0, atol=1e-6)


def test_clipping_lands_in_the_pages_band(output_of):
    printed = output_of("clipping", seeds=3)
    assert printed.count("not clipped: died") >= 2
    losses = numbers(r"clipped at 1: loss (\S+)", printed)
    assert len(losses) == 3 and 32.5 <= np.median(losses) <= 40.2


def test_truncation_lands_in_the_pages_band(output_of):
    accuracies = numbers(r"accuracy (\S+)", output_of("truncation", seeds=3))
    assert len(accuracies) == 3 and 0.67 <= np.median(accuracies) <= 0.84


@pytest.mark.parametrize("cell", ["rnn", "gru", "lstm"])
def test_training_scripts_follow_the_page_on_easy_settings_with_any_cell(output_of, cell):
    given = {"cell": cell, "steps": 2, "clip": None, "updates": 150, "seeds": 1}
    assert numbers(r"clipped.*: loss (\S+)", output_of("clipping", **given)).item() < 0.1
    assert np.median(rnnviz.run("clipping", **given).loss[:, -100:]) < 0.1
    given = {"cell": cell, "lag": 1, "updates": 200, "seeds": 1}
    assert numbers(r"accuracy (\S+)", output_of("truncation", **given)).item() > 0.9
    assert rnnviz.run("truncation", **given).accuracy[:, -100:].mean() > 0.9
