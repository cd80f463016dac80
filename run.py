"""Set up a virtual environment beside this file, then run the app or its tests. Needs only Python.

python run.py [ARGUMENTS]        the `rnnviz` command; with none, serve the app
python run.py test [ARGUMENTS]   pytest

On Linux, torch comes from PyTorch's index of CPU builds, unless pip's settings name a source of their own
(index-url, extra-index-url, find-links or no-index, in a pip.conf or a PIP_ variable). Then only pip's are asked.
"""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = str(ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
CPU_TORCH_INDEX = "https://download.pytorch.org/whl/cpu"
SOURCE_SETTINGS = {"index-url", "extra-index-url", "find-links", "no-index"}


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)  # stdout is the command's own, and may be piped


def pip_install(*arguments: str) -> bool:
    # --prefer-binary: a newer release that has no wheel yet would need a compiler.
    # --no-compile: most of torch and SciPy is never imported, and Python compiles the rest on first use.
    options = ["--disable-pip-version-check", "--prefer-binary", "--no-compile"]
    command = [PYTHON, "-m", "pip", "install", *options, *arguments]
    return subprocess.call(command, cwd=ROOT, stdout=sys.stderr) == 0


def make_environment() -> None:
    if subprocess.call([sys.executable, "-m", "venv", "--clear", ENVIRONMENT], stdout=sys.stderr) != 0:
        sys.exit("Python could not make a virtual environment. On Debian or Ubuntu, install python3-venv.")


def environment_works() -> bool:
    """Not if making it was interrupted, or if the Python that it was made from has gone."""
    try:
        return subprocess.run([PYTHON, "-c", "import pip"], capture_output=True).returncode == 0
    except OSError:
        return False


def pip_has_its_own_source() -> bool:
    listed = subprocess.run([PYTHON, "-m", "pip", "config", "list"], capture_output=True, text=True, errors="replace")
    names = (line.partition("=")[0].rpartition(".")[2] for line in listed.stdout.splitlines())  # section.name='value'
    return not SOURCE_SETTINGS.isdisjoint(names)


def install_cpu_torch(requirements: str) -> None:
    """On Linux, PyPI's torch brings several GB of CUDA, which rnnviz never uses."""
    torch = next(line for line in requirements.splitlines() if line.startswith("torch")).partition("#")[0]
    if not pip_install("--no-deps", "--retries=1", "--timeout=10", "--index-url", CPU_TORCH_INDEX, torch):
        say("PyTorch's own index did not answer, so torch comes from pip's usual one.")


def set_up(extras: str) -> None:
    """Installs only when what is asked for has changed, or the folder has moved."""
    requirements = (ROOT / "requirements.txt").read_text("utf-8")
    wanted = f"{ROOT}\n{requirements}{(ROOT / 'pyproject.toml').read_text('utf-8')}"
    receipt = ENVIRONMENT / "installed.txt"
    if not environment_works():
        make_environment()
    if receipt.exists() and receipt.read_text("utf-8") in (wanted + extras, wanted + "[dev]"):
        return
    say(f"Installing into {ENVIRONMENT}. The first time takes a few minutes.")
    receipt.unlink(missing_ok=True)
    if sys.platform == "linux" and not pip_has_its_own_source():
        install_cpu_torch(requirements)
    if not pip_install("--editable", f".{extras}"):
        sys.exit("The installation failed; pip gives the reason above. Run this again once that is mended.")
    receipt.write_text(wanted + extras, "utf-8")


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("rnnviz needs Python 3.11 or newer.")
    testing = sys.argv[1:2] == ["test"]
    set_up("[dev]" if testing else "")
    command = [PYTHON, "-m", *(["pytest", *sys.argv[2:]] if testing else ["rnnviz", *sys.argv[1:]])]
    if testing:
        os.chdir(ROOT)
    if os.name != "nt":
        os.execv(PYTHON, command)  # so that a signal meant for the server reaches it
    return subprocess.call(command)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
