"""Resolve requirements.txt from wheels alone, for each system and Python, and check that run.py agrees.

`python .ci/resolve.py` needs `uv` on PATH and asks PyPI. It prints each cell's torch, and installs nothing.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

import run  # noqa: E402

# uv's name for a platform, and the system and processor as run.py knows them.
PLATFORMS = {
    "x86_64-pc-windows-msvc": ("win32", "amd64"),
    "aarch64-pc-windows-msvc": ("win32", "arm64"),
    "x86_64-apple-darwin": ("darwin", "x86_64"),
    "aarch64-apple-darwin": ("darwin", "arm64"),
    "x86_64-manylinux_2_28": ("linux", "x86_64"),
    "aarch64-manylinux_2_28": ("linux", "aarch64"),
}
MINORS = range(run.OLDEST_PYTHON[1], run.NEWEST_PYTHON[1] + 1)


def resolved_torch(platform: str, minor: int) -> str | None:
    """The version of torch in the resolution, or None if there is no resolution."""
    target = ["--python-platform", platform, "--python-version", f"3.{minor}", "--only-binary", ":all:"]
    environment = {"MACOSX_DEPLOYMENT_TARGET": "14.0", **os.environ}
    command = ["uv", "pip", "compile", "--quiet", *target, "requirements.txt"]
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    if "No solution found" in done.stderr:
        return None
    if done.returncode != 0:
        sys.exit(done.stderr)
    return re.findall(r"(?m)^torch==(\S+)", done.stdout)[0]


def main() -> int:
    disagreements = []
    print(f"{'':<26}" + "".join(f"{f'3.{minor}':>9}" for minor in MINORS))
    for platform, (system, processor) in PLATFORMS.items():
        found = {minor: resolved_torch(platform, minor) for minor in MINORS}
        print(f"{platform:<26}" + "".join(f"{torch or 'none':>9}" for torch in found.values()), flush=True)
        for minor, torch in found.items():
            if bool(torch) == bool(run.refusal((3, minor), system, processor)):
                disagreements.append(f"run.py is wrong about Python 3.{minor} on {platform}.")
    print("\n".join(disagreements) or "run.py admits exactly those that resolve.")
    return bool(disagreements)


if __name__ == "__main__":
    sys.exit(main())
