"""Set up a virtual environment beside this file, then run the app or its tests. Needs only Python.

python run.py [ARGUMENTS]        the `rnnviz` command; with none, serve the app
python run.py test [ARGUMENTS]   pytest

On Linux, torch is a CPU build. It comes from PyTorch's index, unless pip's settings name a source of their own
(index-url, extra-index-url, find-links or no-index, in a pip.conf or a PIP_ variable). Then only pip's are asked.
"""

# Python 3.6 has to get as far as the refusal, so there is no newer syntax here.

import hashlib
import os
import platform
import re
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

OLDEST_PYTHON, NEWEST_PYTHON = (3, 11), (3, 15)  # .ci/resolve.py checks these against the published wheels
CPU_TORCH_INDEX = "https://download.pytorch.org/whl/cpu"
SOURCE_SETTINGS = {"index-url", "extra-index-url", "find-links", "no-index"}
UNFINISHED = "unfinished"  # the receipt of an environment that was made here, until its first installation ends
DEEPEST_ON_WINDOWS = 60  # characters: a path may have 259, and torch's take up to 193 below this folder


def environment_for(root: Path, system: str) -> Path:
    """`.venv` beside this file. Where Windows could not hold torch's paths there, a short one in the home folder."""
    if system == "win32" and len(str(root)) > DEEPEST_ON_WINDOWS and not (root / ".venv/installed.txt").exists():
        return Path.home() / ".rnnviz" / hashlib.sha256(os.fsencode(root)).hexdigest()[:8]
    return root / ".venv"


SCRIPT = Path(__file__).resolve()
ROOT = SCRIPT.parent
ENVIRONMENT = environment_for(ROOT, sys.platform)
PYTHON = str(ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))


def refusal(version: "tuple[int, int]", system: str, processor: str) -> str:
    """What to use instead, if torch or Numba has no wheel for this Python. Otherwise an empty string."""
    pythons = "Python {}.{} to {}.{}".format(*OLDEST_PYTHON, *NEWEST_PYTHON)
    elsewhere = "the Docker image (docs/deployment.md), or a server that your course runs"
    if system == "darwin" and processor != "arm64":
        return (
            "PyTorch has no current build for Intel Macs. On a Mac with Apple silicon, this Python is an Intel build: "
            f"use one from python.org. On an Intel Mac, use {elsewhere}."
        )
    if system == "win32" and processor != "amd64":
        return (
            "On Windows, PyTorch and Numba need an x86-64 Python, which Windows 11 on Arm also runs. "
            f'Use the "Windows installer (64-bit)" of {pythons} from python.org.'
        )
    if system not in ("darwin", "win32") and (system != "linux" or processor not in ("x86_64", "aarch64")):
        return f"PyTorch has no build for {system} on {processor}. Use 64-bit Linux with glibc, or {elsewhere}."
    if not OLDEST_PYTHON <= version <= NEWEST_PYTHON:
        return f"This is Python {version[0]}.{version[1]}. Run this with {pythons}, which python.org has."
    return ""


def own_refusal() -> str:
    """The refusal for the Python that is running, which may be built for another processor than the computer's."""
    if platform.python_implementation() != "CPython" or sysconfig.get_config_var("Py_GIL_DISABLED"):
        return "It needs the standard Python from python.org, not PyPy or a free-threaded build."
    system, processor = sys.platform, platform.machine()
    if system == "win32":
        processor = sysconfig.get_platform().rpartition("-")[2]
    elif sys.maxsize < 2**32:
        processor = "a 32-bit processor"
    elif system == "linux" and platform.libc_ver()[0] != "glibc":
        system = "Linux without glibc"
    return refusal(sys.version_info[:2], system, processor)


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)  # stdout is the command's own, and may be piped


def ask(*arguments: str) -> "subprocess.CompletedProcess[str]":
    """Run the environment's Python, and keep what it prints."""
    return subprocess.run([PYTHON, *arguments], cwd=ROOT, capture_output=True, text=True, errors="replace")


def pip_install(*arguments: str) -> bool:
    # --prefer-binary: a newer release that has no wheel yet would need a compiler.
    # --no-compile: most of torch and SciPy is never imported, and Python compiles the rest on first use.
    options = ["--disable-pip-version-check", "--prefer-binary", "--no-compile"]
    command = [PYTHON, "-m", "pip", "install", *options, *arguments]
    return subprocess.call(command, cwd=ROOT, stdout=sys.stderr) == 0


def environment_works() -> bool:
    """Whether its Python starts, is one that rnnviz can be installed for, and has pip or can be given it."""
    check = "import runpy, sys; sys.exit(runpy.run_path(sys.argv[1])['own_refusal']() or 0)"
    try:
        suitable = ask("-c", check, str(SCRIPT)).returncode == 0
    except OSError:
        return False
    return suitable and (ask("-c", "import pip").returncode == 0 or ask("-m", "ensurepip").returncode == 0)


def make_environment() -> None:
    if own_refusal():
        sys.exit(f"rnnviz cannot be installed with this Python. {own_refusal()}")
    if subprocess.call([sys.executable, "-m", "venv", "--clear", ENVIRONMENT], stdout=sys.stderr) != 0:
        sys.exit("Python could not make a virtual environment. On Debian or Ubuntu, install python3-venv.")


def pip_has_its_own_source() -> bool:
    listed = ask("-m", "pip", "config", "list").stdout
    names = (line.partition("=")[0].rpartition(".")[2] for line in listed.splitlines())  # section.name='value'
    return not SOURCE_SETTINGS.isdisjoint(names)


def install_cpu_torch(requirements: str) -> None:
    """Install the newest CPU build on offer. On Linux, PyPI's torch brings several GB of CUDA, which is never used."""
    torch = next(line for line in requirements.splitlines() if line.startswith("torch")).partition("#")[0].strip()
    if pip_has_its_own_source():
        offered = re.findall(r"[\d.]+\+cpu\b", ask("-m", "pip", "index", "versions", "torch").stdout)  # newest first
        installed = bool(offered) and pip_install("--no-deps", f"{torch},=={offered[0]}")
    else:
        installed = pip_install("--no-deps", "--retries=1", "--timeout=10", "--index-url", CPU_TORCH_INDEX, torch)
    if not installed:
        say("No CPU build of torch could be had, so pip takes its usual one, which may be several GB.")


def set_up(extras: str) -> None:
    """Make the environment if it is absent or half made, and install into it if what is asked for has changed."""
    requirements = (ROOT / "requirements.txt").read_text("utf-8")
    wanted = f"{ROOT}\n{requirements}{(ROOT / 'pyproject.toml').read_text('utf-8')}"
    receipt = ENVIRONMENT / "installed.txt"
    installed = receipt.read_text("utf-8", "replace") if receipt.exists() else ""
    if sys.version_info < OLDEST_PYTHON or installed == UNFINISHED or not environment_works():
        make_environment()
        receipt.write_text(UNFINISHED, "utf-8")
    elif installed in (wanted + extras, wanted + "[dev]"):
        return
    else:
        receipt.write_text("", "utf-8")
    say(f"Installing into {ENVIRONMENT}. The first time takes a few minutes.")
    if sys.platform == "linux" and ask("-m", "pip", "show", "torch").returncode != 0:
        install_cpu_torch(requirements)
    if not pip_install("--editable", f".{extras}"):
        sys.exit("The installation failed; pip gives the reason above. Run this again once that is mended.")
    receipt.write_text(wanted + extras, "utf-8")


def main() -> int:
    testing = sys.argv[1:2] == ["test"]
    set_up("[dev]" if testing else "")
    command = [PYTHON, "-m", *(["pytest", *sys.argv[2:]] if testing else ["rnnviz", *sys.argv[1:]])]
    if testing:
        os.chdir(ROOT)
    if os.name != "nt":
        os.execv(PYTHON, command)  # so that a signal meant for the server reaches it
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C reaches the command too: wait while it closes
    return subprocess.call(command)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
