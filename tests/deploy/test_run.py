"""What run.py asks pip to install. pip's settings are really read; nothing is installed."""

import os
import shutil
import sys

import pytest

import run


@pytest.fixture
def installs(monkeypatch, tmp_path):
    """The arguments of each `pip install`, on a Linux machine whose pip has no settings."""
    for name in ("requirements.txt", "pyproject.toml"):
        shutil.copy(run.ROOT / name, tmp_path)
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)  # pip then reads no file at all
    asked = []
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
def test_a_pip_with_its_own_source_is_sent_to_no_other(installs, monkeypatch, tmp_path, variable):
    monkeypatch.setenv(variable, tmp_path.as_uri())
    run.set_up("")
    assert installs == [("--editable", ".")]


def test_it_installs_again_only_when_more_is_wanted(installs, monkeypatch, tmp_path):
    monkeypatch.setattr(run, "pip_has_its_own_source", lambda: True)
    for extras in ("", "", "[dev]", "", "[dev]"):
        run.set_up(extras)
    assert installs == [("--editable", "."), ("--editable", ".[dev]")]
    (tmp_path / "requirements.txt").write_text("torch")
    run.set_up("")
    assert len(installs) == 3


def test_a_failed_installation_is_tried_again(installs, monkeypatch):
    monkeypatch.setattr(run, "pip_has_its_own_source", lambda: True)
    monkeypatch.setattr(run, "pip_install", lambda *_: False)
    for _ in range(2):
        with pytest.raises(SystemExit, match="The installation failed"):
            run.set_up("")
