"""The first training run on a new machine, beside that of an earlier release.

    python -m benchmarks.compiling

Times `rnnviz run clipping --seeds 1` with an empty kernel cache, in turns, for this checkout and for a commit taken
from `git archive`. Both use this Python's packages. Exits with 1 if this checkout takes more than half as long.
"""

import argparse
import compileall
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path
from statistics import median

ROOT = Path(__file__).parents[1]
COMMAND = ("run", "clipping", "--seeds", "1")
TARGET = 0.5


def extract(commit: str, folder: Path) -> Path:
    archive = folder / "archive.zip"
    subprocess.run(["git", "archive", "--output", archive, commit, "rnnviz"], cwd=ROOT, check=True)
    with zipfile.ZipFile(archive) as files:
        files.extractall(folder)
    return folder


def cold_and_warm_seconds(tree: Path) -> list[float]:
    """The command's time with an empty kernel cache, and then with the cache that it has filled."""
    compileall.compile_dir(tree / "rnnviz", quiet=1)  # as installing does
    seconds = []
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache, "PYTHONPATH": str(tree)}
        for _ in range(2):
            start = time.perf_counter()
            command = [sys.executable, "-m", "rnnviz", *COMMAND]
            subprocess.run(command, cwd=tree, env=environment, check=True, capture_output=True)
            seconds.append(time.perf_counter() - start)
    return seconds


def main() -> int:
    parser = argparse.ArgumentParser(description="Time the first training run beside that of an earlier release.")
    parser.add_argument("--against", default="f239b78", help="the commit to compare with")
    parser.add_argument("--rounds", type=int, default=1, help="timings of each; the median is reported")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        trees = {options.against: extract(options.against, Path(folder)), "this checkout": ROOT}
        rounds = [{name: cold_and_warm_seconds(tree) for name, tree in trees.items()} for _ in range(options.rounds)]
    cold, warm = ({name: median(each[name][at] for each in rounds) for name in trees} for at in range(2))
    print(f"{'rnnviz ' + ' '.join(COMMAND):<32}{'empty cache':>12}{'full cache':>12}")
    for name in trees:
        print(f"{name:<32}{cold[name]:>10.1f} s{warm[name]:>10.1f} s")
    ratio = cold["this checkout"] / cold[options.against]
    print(f"{'ratio':<32}{ratio:>12.2f}  <= {TARGET}{'' if ratio <= TARGET else '  MISS'}")
    return int(ratio > TARGET)


if __name__ == "__main__":
    sys.exit(main())
