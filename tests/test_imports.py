"""Libraries that are slow to load are imported only where they are used."""

import json
import subprocess
import sys

from rnnviz.lessons import LESSONS
from tests.servers import ROOT

# Prints what is loaded after each stage. The stages go from light to heavy, so that one process tries them all.
STAGES = """
import contextlib, io, json, sys

loaded = {}

def note(stage):
    loaded[stage] = sorted(sys.modules.keys() & {"numba", "openpyxl", "pandas", "pyarrow", "scipy", "torch"})

%s
print(json.dumps(loaded))
"""
COMMANDS = """
from rnnviz.cli.main import main

for line in sys.argv[1:]:
    with contextlib.redirect_stdout(io.StringIO()):
        assert main(line.split()) == 0
    note(line)
assert "streamlit" not in sys.modules
"""
PAGES = """
from streamlit.testing.v1 import AppTest

import app
import streamlit
from rnnviz.lessons import LESSONS, page_of
from rnnviz.serving import warm_up
from rnnviz.serving.scene import Scene

note("server")
warm_up.WarmUp.run = lambda self: None  # it loads every lesson
streamlit.page_link = lambda *_, **__: None  # a page that is run alone knows no other
for page in sys.argv[1:]:
    if page == "every lesson's controls":
        for lesson in LESSONS:
            page_of(lesson), Scene.opening(lesson)
    else:
        run = AppTest.from_file(f"pages/{page}.py", default_timeout=300).run()
        while not run.exception and not run.session_state["watch"].finished:
            assert not run.session_state["watch"].refusal
            run.run()
        assert not run.exception, run.exception
    note(page)
"""


def loaded_by(code, *stages):
    done = subprocess.run([sys.executable, "-c", STAGES % code, *stages], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return {stage: set(names) for stage, names in json.loads(done.stdout).items()}


def test_a_command_loads_only_what_its_lesson_uses():
    brief = [f"run {lesson} --seeds 1 --updates 2" for lesson in ("clipping", "truncation", "gates")]
    loaded = loaded_by(COMMANDS, "run scalar --json", "run lstm", *brief, "list")
    assert loaded["run scalar --json"] == set()
    assert "numba" not in loaded["run lstm"]
    assert loaded["list"] - {"scipy"} == {"numba"}, loaded


def test_the_server_and_the_core_paths_first_steps_load_only_what_they_use():
    """Flow comes last: it draws its weights with PyTorch's generator, as the course does."""
    pages = ["home", "scalar", "unrolling", "lstm", "attention", "recurrence", "clipping", "truncation", "gates"]
    assert set(pages[1:]) < set(LESSONS)
    loaded = loaded_by(PAGES, *pages, "every lesson's controls", "flow")
    assert loaded["server"] == loaded["home"] == loaded["scalar"] == set(), loaded
    assert loaded["every lesson's controls"] - {"scipy"} == {"numba"}, loaded
    assert loaded["flow"] - {"scipy"} == {"numba", "torch"}, loaded
