"""What run.py asks pip to install, and what it refuses. pip's settings are really read; nothing is downloaded."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import run


@pytest.fixture
def installs(monkeypatch, tmp_path):
    """The arguments of each `pip install`, on a Linux machine whose pip has no settings."""
    for name in ("requirements.txt", "pyproject.toml"):
        shutil.copy(run.ROOT / name, tmp_path)
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)  # pip then reads no file at all
    asked, ask = [], run.ask
    no_torch_yet = subprocess.CompletedProcess([], 1)
    monkeypatch.setattr(run, "ask", lambda *words: no_torch_yet if "show" in words else ask(*words))
    monkeypatch.setattr(run, "ROOT", tmp_path)
    monkeypatch.setattr(run, "ENVIRONMENT", tmp_path)
    monkeypatch.setattr(run, "PYTHON", sys.executable)
    monkeypatch.setattr(run, "environment_works", lambda: True)
    monkeypatch.setattr(run, "pip_install", lambda *arguments: not asked.append(arguments))
    monkeypatch.setattr(sys, "platform", "linux")
    return asked


def test_linux_gets_torch_from_the_cpu_index_first(installs):
    run.set_up("")
    torch, app = installs
    assert torch[-2] == run.CPU_TORCH_INDEX
    assert torch[-1].startswith("torch>=")
    assert app == ("--editable", ".")


@pytest.mark.parametrize("variable", ["PIP_INDEX_URL", "PIP_FIND_LINKS"])
def test_a_pip_with_its_own_source_gives_its_newest_cpu_torch_and_is_sent_to_no_other(
    installs, monkeypatch, tmp_path, variable
):
    wheels = tmp_path / "torch"
    wheels.mkdir()
    names = [f"torch-{version}-py3-none-any.whl" for version in ("2.9.0+cpu", "2.13.0+cpu", "2.13.0", "2.14.1")]
    for name in names:
        (wheels / name).touch()
    (wheels / "index.html").write_text("".join(f'<a href="{name}">{name}</a>' for name in names))
    monkeypatch.setenv(variable, (tmp_path if variable == "PIP_INDEX_URL" else wheels).as_uri())
    if variable == "PIP_FIND_LINKS":
        monkeypatch.setenv("PIP_NO_INDEX", "1")  # or pip would ask PyPI too
    run.set_up("")
    (option, torch), app = installs
    assert list(Requirement(torch).specifier.filter(["2.9.0+cpu", "2.13.0+cpu", "2.13.0", "2.14.1"])) == ["2.13.0+cpu"]
    assert (option, app) == ("--no-deps", ("--editable", "."))


def test_current_torch_is_admitted_and_numba_is_bounded():
    lines = (run.ROOT / "requirements.txt").read_text("utf-8").splitlines()
    wanted = {each.name: each.specifier for each in (Requirement(line.partition("#")[0]) for line in lines)}
    assert "2.14.1" in wanted["torch"] and "1.0" not in wanted["numba"]


def test_it_installs_again_only_when_more_is_wanted(installs, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "platform", "darwin")
    for extras in ("", "", "[dev]", "", "[dev]"):
        run.set_up(extras)
    assert installs == [("--editable", "."), ("--editable", ".[dev]")]
    (tmp_path / "requirements.txt").write_text("torch")
    run.set_up("")
    assert len(installs) == 3


def test_a_failed_installation_is_tried_again(installs, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(run, "pip_install", lambda *_: False)
    for _ in range(2):
        with pytest.raises(SystemExit, match="The installation failed"):
            run.set_up("")


@pytest.mark.parametrize(
    ("version", "system", "processor", "advice"),
    [
        ((3, 10), "linux", "x86_64", "Python 3.11 to"),
        ((3, 99), "win32", "amd64", "Python 3.11 to"),
        ((3, 12), "darwin", "x86_64", "Docker"),
        ((3, 12), "win32", "arm64", "Windows installer (64-bit)"),
        ((3, 12), "win32", "win32", "Windows installer (64-bit)"),
        ((3, 12), "linux", "armv7l", "64-bit Linux"),
        ((3, 12), "freebsd14", "amd64", "Docker"),
    ],
)
def test_where_nothing_installs_it_says_what_to_use(version, system, processor, advice):
    assert advice in run.refusal(version, system, processor)


@pytest.mark.parametrize("platform", ["linux x86_64", "linux aarch64", "darwin arm64", "win32 amd64"])
def test_the_usual_computers_are_admitted(platform):
    assert run.refusal(run.OLDEST_PYTHON, *platform.split()) == run.refusal(run.NEWEST_PYTHON, *platform.split()) == ""


def test_a_refusal_comes_before_anything_is_made_or_downloaded(installs, monkeypatch, tmp_path):
    monkeypatch.setattr(run, "ENVIRONMENT", tmp_path / ".venv")
    monkeypatch.setattr(run, "environment_works", lambda: False)
    monkeypatch.setattr(run.platform, "machine", lambda: "armv7l")
    with pytest.raises(SystemExit, match="cannot be installed with this Python"):
        run.set_up("")
    assert installs == [] and not run.ENVIRONMENT.exists()


def test_on_windows_a_deep_folder_gets_an_environment_with_a_short_path(tmp_path):
    shallow, deep = Path("C:/rnnviz"), Path("C:/Users/student/OneDrive - University/Documents/Year 3/Deep learning")
    assert run.environment_for(shallow, "win32") == shallow / ".venv"
    assert run.environment_for(deep, "linux") == deep / ".venv"
    first, second = (run.environment_for(deep / name, "win32") for name in ("first", "second"))
    assert first != second and len(str(first.relative_to(Path.home()))) <= 16


@pytest.fixture
def environment(monkeypatch, tmp_path):
    """A real virtual environment. Its pip is an empty module, since the real one takes seconds to install."""
    folder = tmp_path / ".venv"
    python = folder / Path(run.PYTHON).relative_to(run.ENVIRONMENT)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    (tmp_path / "pip.py").touch()
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setattr(subprocess, "call", lambda command, **_: subprocess.run([*command, "--without-pip"]).returncode)
    monkeypatch.setattr(run, "ENVIRONMENT", folder)
    monkeypatch.setattr(run, "PYTHON", str(python))
    monkeypatch.setattr(run, "install_cpu_torch", lambda _: None)
    monkeypatch.setattr(run, "pip_install", lambda *_: True)
    (folder / "leftover").touch()
    return folder


def test_an_environment_whose_python_is_gone_or_unsuitable_does_not_count(environment):
    (packages,) = environment.rglob("site-packages")
    assert run.environment_works()
    (packages / "too_new.pth").write_text("import sys; sys.version_info = (3, 99, 0)")
    assert not run.environment_works()
    Path(run.PYTHON).unlink()
    assert not run.environment_works()


def test_a_half_made_environment_is_rebuilt_and_a_whole_one_is_kept(environment, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    Path(run.PYTHON).unlink()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(run, "pip_install", interrupted)
        run.set_up("")
    assert not (environment / "leftover").exists()

    for kept in (False, True):
        (environment / "leftover").touch()
        run.set_up("")
        assert (environment / "leftover").exists() == kept
