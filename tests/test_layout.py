"""The package stays in small folders, and a lesson can be taken out. EVERY_LESSON=1 tries that with each one."""

import os
import re
import shutil
import subprocess
import sys
from collections import Counter

import pytest

from rnnviz.lessons import LESSONS
from tests.servers import ROOT

REMOVED = list(LESSONS) if os.environ.get("EVERY_LESSON") else ["flow"]
START = """
import pathlib, sys
from importlib import import_module

from streamlit.testing.v1 import AppTest

import rnnviz
from rnnviz.lessons import LESSONS

assert sys.argv[1] not in LESSONS and pathlib.Path(rnnviz.__file__).is_relative_to(pathlib.Path.cwd())
for path in pathlib.Path("rnnviz").rglob("*.py"):
    if path.stem not in ("script", "__main__"):
        import_module(".".join(path.with_suffix("").parts).removesuffix(".__init__"))
home = AppTest.from_file("main.py", default_timeout=300).run()
assert not home.exception, home.exception
assert len(home.get("page_link")) >= len(LESSONS)
"""


def test_no_folder_has_more_than_20_modules():
    modules = Counter(path.parent for path in (ROOT / "rnnviz").rglob("*.py"))
    assert modules and {folder: count for folder, count in modules.items() if count > 20} == {}


@pytest.mark.parametrize("lesson", REMOVED)
def test_the_rest_imports_and_starts_without_a_lesson(lesson, tmp_path):
    left_out = shutil.ignore_patterns("__pycache__", "*.safetensors")
    for folder in ("rnnviz", "pages"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=left_out)
    shutil.copy(ROOT / "app.py", tmp_path)
    shutil.rmtree(tmp_path / "rnnviz" / "lessons" / lesson)
    (tmp_path / "pages" / f"{lesson}.py").unlink()
    listed = tmp_path / "rnnviz" / "lessons" / "__init__.py"
    listed.write_text(re.sub(f'"{lesson}",?', "", listed.read_text("utf-8")), "utf-8")
    (tmp_path / "main.py").write_text("import app\n\napp.main()\n", "utf-8")
    (tmp_path / "start.py").write_text(START, "utf-8")
    done = subprocess.run([sys.executable, "start.py", lesson], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
