"""Set up a virtual environment beside this file, then run the app or its tests. Needs only Python.

python run.py [ARGUMENTS]        the `rnnviz` command; with none, serve the app
python run.py test [ARGUMENTS]   pytest
"""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = str(ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
CPU_TORCH_INDEX = "https://download.pytorch.org/whl/cpu"


def pip_install(*arguments: str) -> bool:
    return subprocess.call([PYTHON, "-m", "pip", "install", "--disable-pip-version-check", *arguments], cwd=ROOT) == 0


def set_up(extras: str) -> None:
    """Installs only when what is asked for has changed."""
    requirements = (ROOT / "requirements.txt").read_text("utf-8")
    wanted = requirements + (ROOT / "pyproject.toml").read_text("utf-8")
    receipt = ENVIRONMENT / f"installed{extras}.txt"
    if receipt.exists() and receipt.read_text("utf-8") == wanted:
        return
    if subprocess.call([sys.executable, "-m", "venv", ENVIRONMENT]) != 0:
        sys.exit("Python could not make a virtual environment. On Debian or Ubuntu, install python3-venv.")
    if sys.platform == "linux" and not any(ENVIRONMENT.glob("lib/*/site-packages/torch")):
        # On Linux, PyPI's torch brings several GB of CUDA, which rnnviz never uses.
        torch = next(line for line in requirements.splitlines() if line.startswith("torch"))
        if not pip_install("--no-deps", "--retries=1", "--index-url", CPU_TORCH_INDEX, torch):
            print("PyTorch's own index did not answer, so torch comes from pip's usual one.")
    if not pip_install("--editable", f".{extras}"):
        sys.exit("The installation failed; pip gives the reason above. Run this again once that is mended.")
    receipt.write_text(wanted, "utf-8")


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("rnnviz needs Python 3.11 or newer.")
    testing = sys.argv[1:2] == ["test"]
    set_up("[dev]" if testing else "")
    command = ["pytest", *sys.argv[2:]] if testing else ["rnnviz", *sys.argv[1:]]
    try:
        return subprocess.call([PYTHON, "-m", *command], cwd=ROOT if testing else None)
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
