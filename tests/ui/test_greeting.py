"""What a starting server prints, and when it opens the browser."""

import os
import signal
import socket
import time
from types import SimpleNamespace

import psutil
import pytest

from rnnviz.ui import greeting
from tests.servers import serving


@pytest.fixture
def computer(monkeypatch, tmp_path):
    """Sets up a system with only the given variables. `marker` is the file that a container has."""
    marker = tmp_path / ".dockerenv"
    monkeypatch.setattr(greeting, "CONTAINER_FILES", [marker])

    def set_up(system, *variables):
        monkeypatch.setattr(greeting, "sys", SimpleNamespace(platform=system))
        monkeypatch.setattr(greeting, "os", SimpleNamespace(environ=dict.fromkeys(variables, "set")))
        if "marker" in variables:
            marker.touch()

    return set_up


@pytest.mark.parametrize(
    ("described", "opens"),
    [
        ("win32", True),
        ("darwin", True),
        ("darwin SSH_CONNECTION", False),
        ("linux DISPLAY", True),
        ("linux WAYLAND_DISPLAY", True),
        ("linux", False),
        ("linux BROWSER", False),
        ("linux DISPLAY marker", False),
        ("linux DISPLAY container", False),
        ("linux DISPLAY KUBERNETES_SERVICE_HOST", False),
        ("linux BROWSER marker", False),
        ("linux DISPLAY BROWSER marker", True),
    ],
)
def test_the_browser_opens_only_on_a_desktop(computer, described, opens):
    computer(*described.split())
    assert greeting.has_desktop() == opens


def test_phones_are_given_the_addresses_that_they_can_reach(computer, monkeypatch):
    computer("linux")
    adapters = {
        "lo": "127.0.0.1",
        "Wi-Fi": "192.168.1.23",
        "unplugged": "10.0.0.2",
        "unconfigured": "169.254.7.7",
        "docker0": "172.17.0.1",
        "vEthernet (WSL)": "172.20.0.1",
    }
    addresses = {name: [SimpleNamespace(family=socket.AF_INET, address=each)] for name, each in adapters.items()}
    addresses["Wi-Fi"].append(SimpleNamespace(family=socket.AF_INET6, address="fe80::1%1"))
    states = {name: SimpleNamespace(isup=name != "unplugged") for name in adapters}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: addresses)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: states)
    (line,) = [line for line in greeting.for_others("0.0.0.0") if "http" in line]
    assert "http://192.168.1.23:" in line and "Wi-Fi" in line
    assert "--host 0.0.0.0" in greeting.for_others("127.0.0.1")[0]
    assert greeting.home_page("fd00::7").startswith("http://[fd00::7]:")


def test_the_server_starts_where_the_adapters_cannot_be_listed(monkeypatch):
    def forbidden():
        raise PermissionError

    monkeypatch.setattr(psutil, "net_if_stats", forbidden)
    assert "no address" in greeting.for_others("0.0.0.0")[0]


@pytest.mark.skipif(os.name == "nt", reason="needs a script that runs by its name, and a signal for one process")
def test_a_real_start_greets_opens_the_home_page_and_ends_quietly_on_ctrl_c(tmp_path):
    """The kernel cache is empty, so Ctrl-C comes during the first compile."""
    recorder, opened = tmp_path / "browser", tmp_path / "opened"
    recorder.write_text(f'#!/bin/sh\necho "$1" >> "{opened}"\n')
    recorder.chmod(0o755)
    desktop = {"DISPLAY": ":99", "BROWSER": str(recorder), "STREAMLIT_SERVER_HEADLESS": "false"}
    with serving(warm=False, NUMBA_CACHE_DIR=str(tmp_path), STREAMLIT_SERVER_BASE_URL_PATH="rnn", **desktop) as server:
        home = f"{server.url.replace('127.0.0.1', 'localhost')}/"
        deadline = time.monotonic() + 120
        while not (opened.exists() and opened.read_text()) and time.monotonic() < deadline:
            time.sleep(0.1)
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(120) == 130
        assert opened.read_text() == f"{home}\n"
        assert f"rnnviz is running at {home}" in server.log()
        assert "traceback" not in server.log().lower() and "streamlit" not in server.log().lower()
