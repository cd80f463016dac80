"""The app as it is installed: from a wheel and from a git URL, outside the checkout. Nothing is downloaded."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.servers import ROOT, serving

OFFLINE = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"]
NOT_SOURCE = shutil.ignore_patterns("__pycache__")
APP_FILES = ("app.py", "pages", ".streamlit")
CONFIG = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text("utf-8"))


def pip(command, *arguments):
    subprocess.run([sys.executable, "-m", "pip", command, *OFFLINE, *arguments], check=True)


def contents(folder, names=(".",)):
    paths = (path for name in names for path in (folder / name, *(folder / name).rglob("*")))
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in paths
        if path.is_file() and "__pycache__" not in path.parts and path.name != ".DS_Store"
    }


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy, so that changes that are not yet committed are tested too."""
    folder = tmp_path_factory.mktemp("source")
    for name in (*APP_FILES, "rnnviz", "pyproject.toml", "requirements.txt", "README.md", ".gitignore"):
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name, ignore=NOT_SOURCE)
        else:
            shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture(scope="module")
def from_wheel(source, tmp_path_factory):
    wheels, target = tmp_path_factory.mktemp("wheels"), tmp_path_factory.mktemp("from-wheel")
    pip("wheel", "--wheel-dir", wheels, source)
    pip("install", "--target", target, *wheels.glob("rnnviz-*-py3-none-any.whl"))
    return target


@pytest.fixture(scope="module")
def from_git(source, tmp_path_factory):
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgSign=false"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    for command in (["init"], ["add", "."], ["commit", "--message=rnnviz"]):
        subprocess.run([*git, *command], cwd=source, env=environment, check=True, capture_output=True)
    target = tmp_path_factory.mktemp("from-git")
    pip("install", "--target", target, f"git+{source.as_uri()}")
    return target


@pytest.fixture(params=["from_wheel", "from_git"])
def installed(request):
    return request.getfixturevalue(request.param)


def assert_serves_the_app(server, browser):
    """With the lesson that needs no kernels, since a new installation would first compile them."""
    with browser.new_context(color_scheme="light") as context:
        context.set_default_timeout(60_000)
        page, problems = context.new_page(), []
        page.on("pageerror", lambda error: problems.append(error.message))
        page.on("response", lambda response: response.status >= 400 and problems.append(response.url))
        page.goto(f"{server.url}/scalar?w=1.5")
        page.wait_for_selector('.stage[data-state=done][data-query="w=1.5"] .js-plotly-plot')
        red, green, blue = bytes.fromhex(CONFIG["theme"]["light"]["textColor"][1:])
        assert page.locator(".stApp").evaluate("app => getComputedStyle(app).color") == f"rgb({red}, {green}, {blue})"
        assert problems == []


def test_every_file_of_the_app_is_installed(source, installed):
    def same_line_ends(files):  # git may convert them
        return {name: content.replace(b"\r\n", b"\n") for name, content in files.items()}

    expected = contents(source / "rnnviz") | {
        f"_app/{name}": data for name, data in contents(source, APP_FILES).items()
    }
    assert same_line_ends(contents(installed / "rnnviz")) == same_line_ends(expected)


def test_the_installed_command_serves_the_app_from_another_folder(from_git, browser, tmp_path):
    """pip builds a wheel from the URL, so this covers both ways."""
    (command,) = from_git.glob("*/rnnviz.exe" if os.name == "nt" else "bin/rnnviz")
    environment = {"PYTHONPATH": str(from_git), "NUMBA_CACHE_DIR": str(tmp_path / "kernels")}
    where = [sys.executable, "-c", "import rnnviz; print(rnnviz.__file__)"]
    imported = subprocess.check_output(where, cwd=tmp_path, env=os.environ | environment, text=True)
    assert Path(imported.strip()).is_relative_to(from_git)
    with serving((command, "--port"), cwd=tmp_path, warm=False, **environment) as server:
        assert_serves_the_app(server, browser)


def test_streamlit_runs_the_checkout(browser):
    with serving(
        (sys.executable, "-m", "streamlit", "run", "app.py", "--server.port"), warm=False, RNNVIZ_CACHE_MB="0"
    ) as server:
        assert_serves_the_app(server, browser)
