"""Real servers on loopback, and a real browser, for tests and benchmarks."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parent.parent
RNNVIZ = (sys.executable, "-m", "rnnviz")
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome", "msedge")
fetch = build_opener(ProxyHandler({})).open  # straight to loopback, whatever proxy the machine has


def lacking(message):
    """A student may go without a program that a test needs. CI may not."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(message)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@dataclass
class Server:
    url: str  # with no slash at the end
    process: subprocess.Popen
    log_file: Path

    def status(self):
        with fetch(f"{self.url}/_rnnviz/status", timeout=10) as response:
            return json.load(response)

    def log(self):
        return self.log_file.read_text("utf-8", "replace")

    def wait(self, warm=True, seconds=420):
        """Until it answers and, if `warm`, has its kernels and default results."""
        deadline = time.monotonic() + seconds
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError):
                fetch(f"{self.url}/_stcore/health", timeout=10).close()
                if not warm or self.status()["warm"]:
                    return
            time.sleep(0.1)
        raise RuntimeError(f"The server did not come up:\n{self.log()}")


@contextmanager
def serving(command=(*RNNVIZ, "--port"), cwd=ROOT, warm=True, port=None, **environment):
    """A running app. The port is put at the end of `command`."""
    port = port or free_port()
    base = f"/{environment.get('STREAMLIT_SERVER_BASE_URL_PATH', '').strip('/')}".rstrip("/")
    environment = {**os.environ, "STREAMLIT_SERVER_HEADLESS": "true", **environment}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, (Path(folder) / "log").open("wb") as log:
        process = subprocess.Popen([*command, str(port)], cwd=cwd, env=environment, stdout=log, stderr=log)
        try:
            server = Server(f"http://127.0.0.1:{port}{base}", process, Path(log.name))
            server.wait(warm)
            yield server
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(15)
            process.kill()


def browser_path():
    return os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-gpu"]
        browser = playwright.chromium.launch(executable_path=browser_path(), args=flags)
        yield browser
        browser.close()
