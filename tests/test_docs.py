"""The docs' links lead somewhere, and their example lesson works."""

import re
import shutil
import subprocess
import sys

import pytest

from tests.servers import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_example_lesson_passes_the_checks_of_every_lesson(tmp_path):
    for folder in ("rnnviz", "pages", "tests"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    guide = (ROOT / "docs" / "adding-a-lesson.md").read_text("utf-8")
    (_, entry), *files = re.findall(r"^## (.+?)\n.*?```python\n(.*?)```", guide, re.DOTALL | re.MULTILINE)
    for name, code in files:
        (tmp_path / name).write_text(code, "utf-8")
    with (tmp_path / "rnnviz" / "lessons.py").open("a", encoding="utf-8") as lessons:
        lessons.write(f"LESSONS['leak'] = {entry}")

    def run(*arguments):
        done = subprocess.run([sys.executable, "-m", *arguments], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    assert f"{0.5**50:.3g}" in run("rnnviz", "run", "leak", "--forget", "0.5")
    assert "passed" in run("pytest", "tests/figures/test_boards.py", "-k", "leak")
