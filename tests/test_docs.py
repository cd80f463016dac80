"""The docs' links lead somewhere, and their commands and examples work."""

import re
import shlex
import shutil
import subprocess
import sys
from importlib import import_module
from urllib.parse import parse_qsl

import pytest
import torch

from docs import make_tables
from rnnviz.cli import main as cli
from rnnviz.core.settings import spelled
from rnnviz.lessons import LESSONS, experiment_of
from rnnviz.serving.scene import Scene
from tests.every_lesson import board_of, brief
from tests.manual import PAGES, anchors, app_links, examples, name_of
from tests.servers import ROOT

every_page = pytest.mark.parametrize("page", PAGES, ids=name_of)
GUIDE = ROOT / "docs" / "adding-a-lesson.md"
PLACEHOLDER = re.compile(r"\b(NAME|FILE|MODEL|INPUT|SETTING)\b|\[--")
# These need a package index, a container engine or a cluster. docs/deployment.md says what was tried.
OUTSIDE = ("pip ", "pip-compile ", "docker ", "kubectl ")
# These are too slow to run twice.
TESTED_BY = {
    "python run.py": "tests/deploy/test_run.py",
    "python run.py test": ".ci/run",
    "rnnviz reproduce": "tests/cli/test_main.py",
    "streamlit run app.py": "tests/test_packaging.py",
}


@every_page
def test_links_between_pages_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@pytest.mark.parametrize("link", sorted({link for page in PAGES for link in app_links(page)}))
def test_a_link_into_the_app_opens_with_every_setting(link):
    lesson, _, query = link.partition("?")
    assert (ROOT / "pages" / f"{lesson or 'home'}.py").exists()
    if lesson in LESSONS:
        assert Scene.read(lesson, dict(parse_qsl(query)))[1] == []
        assert board_of(lesson, **dict(parse_qsl(query)) | brief(lesson))["panels"]


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_lessons_table_of_settings_is_current(lesson):
    written = (make_tables.FOLDERS / lesson / "README.md").read_text("utf-8")
    assert written == make_tables.readme(lesson), f"Run `python -m docs.make_tables {lesson}`."


@pytest.mark.parametrize("name", ["architecture.md", "adding-a-lesson.md"])
def test_the_files_that_a_guide_to_the_source_names_are_there(name):
    paths = re.findall(r"`((?:rnnviz|tests)/[\w/.]+)`", (ROOT / "docs" / name).read_text("utf-8"))
    assert paths and [path for path in paths if "leak" not in path and not (ROOT / path).exists()] == []


def run_rnnviz(words, folder, capsys):
    """As written, but with training cut short once the settings as written have been accepted."""
    only_flags = words[:1] == ["publish"]  # a whole site takes minutes; tests/publishing writes small ones
    if only_flags or PLACEHOLDER.search(" ".join(words)) or words in (["run"], ["inspect"], ["train"]):
        topic = ["run", "scalar"] if words[0] == "run" else words[:1] if words[0].isalpha() else []
        with pytest.raises(SystemExit, match="0"):
            cli.main([*topic, "--help"])
        assert set(re.findall(r"--[a-z][\w-]*", " ".join(words))) <= set(
            re.findall(r"--[\w-]+", capsys.readouterr().out)
        )
        return
    if words[:1] == ["run"]:
        given = {name[2:].replace("-", "_"): value for name, value in zip(words, words[1:], strict=False)}
        model = experiment_of(words[1]).Settings
        model.checked({name: value for name, value in given.items() if name in model.specs()})
        words += [f"{cli.flag(name)}={spelled(value)}" for name, value in brief(words[1]).items()]
    if words[:1] == ["--lecture"] and words[1].endswith(".md"):
        (folder / words[1]).write_text("## One\n/scalar?w=0.5\n", "utf-8")
    if words[:1] == ["train"]:
        series = "year,value\n" + "".join(f"{1700 + step},{step % 11}\n" for step in range(300))
        (folder / words[1]).write_text(series if words[1].endswith(".csv") else GUIDE.read_text("utf-8"), "utf-8")
        (folder / words[words.index("--out") + 1]).parent.mkdir(parents=True, exist_ok=True)
        words += ["--updates=1"]
    assert cli.main(words) == 0, capsys.readouterr().err


def check_python_command(words):
    """Tests are run by the suite, and benchmarks take minutes of a quiet machine: what they name has to be there."""
    paths = [word.partition("::")[0] for word in words if word.startswith(("tests/", "benchmarks/", ".ci/"))]
    assert [path for path in paths if not (ROOT / path).exists()] == []
    if words[:2] == ["python", "-m"]:
        import_module(words[2])
    else:
        assert paths


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=name_of)
def test_a_pages_examples_and_commands_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cli, "serve", lambda host, port: None)  # tests/test_packaging.py serves
    monkeypatch.setenv("RNNVIZ_LECTURE", "")  # which --lecture sets
    names = {}
    if page.parent.name == "workbench":  # in place of its download, which tests/browser/test_uploads.py tries
        run_rnnviz(["train", "series.csv", "--out", "rnnviz-model.safetensors"], tmp_path, capsys)
    with torch.random.fork_rng():
        for language, text in dict.fromkeys(examples(page)):
            print(text)
            if language == "python":
                if page != GUIDE:  # whose examples are files, tried below
                    exec(text, names)
            elif text in TESTED_BY:
                assert (ROOT / TESTED_BY[text]).exists()
            elif text.startswith("rnnviz"):
                capsys.readouterr()
                run_rnnviz(shlex.split(text)[1:], tmp_path, capsys)
            elif not text.startswith(OUTSIDE):
                check_python_command(shlex.split(text))
    if page.name == "lab.md":
        assert names["before"] < 0.35 and names["after"] > 0.95


def test_the_example_lesson_passes_the_checks_of_every_lesson(tmp_path):
    for folder in ("rnnviz", "pages", "tests"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    guide = GUIDE.read_text("utf-8")
    for name, code in re.findall(r"^## (.+?)\n.*?```(?:python|markdown)\n(.*?)```", guide, re.DOTALL | re.MULTILINE):
        path = tmp_path / name.replace("\\", "")
        path.parent.mkdir(exist_ok=True)
        path.write_text(code, "utf-8")
    (tmp_path / "tests" / "lessons" / "leak").mkdir()
    listed = tmp_path / "rnnviz" / "lessons" / "__init__.py"
    listed.write_text(listed.read_text("utf-8").replace('"scalar"', '"scalar", "leak"', 1), "utf-8")

    def run(*arguments):
        done = subprocess.run([sys.executable, "-m", *arguments], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    assert f"{0.5**50:.3g}" in run("rnnviz", "run", "leak", "--forget", "0.5")
    assert "passed" in run("pytest", "tests/lessons/test_boards.py", "-k", "leak")
