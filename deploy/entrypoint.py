"""The image's entry point: the `rnnviz` command, with kernels that were compiled when the image was built.

`--compile-kernels` compiles them, once for each kind of processor that the image may meet.
"""

import os
import platform
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

KERNELS = Path(sys.prefix) / "kernels"
# Container engines leave /dev/shm writable under a read-only root.
SCRATCH_FOLDERS = (os.environ.get("TMPDIR", "/tmp"), "/dev/shm")

# LLVM's name for a kind of processor, and the features that its code needs. Fastest first.
TARGETS = {"generic": ""}
if platform.machine() == "x86_64":
    TARGETS = {"x86-64-v3": "avx avx2 bmi bmi2 f16c fma lzcnt movbe xsave", **TARGETS}


def numba_settings(target: str, cache: Path) -> dict[str, str]:
    """Without an empty list of features, Numba adds those of the processor at hand."""
    return {"NUMBA_CPU_NAME": target, "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(cache)}


def compile_kernels() -> None:
    for target in TARGETS:
        environment = os.environ | numba_settings(target, KERNELS / target)
        # -P: the installed package, not a source tree in the current folder.
        subprocess.run([sys.executable, "-P", "-m", "rnnviz.serving.warm_up"], env=environment, check=True)


def processor_features() -> set[str]:
    from llvmlite.binding import get_host_cpu_features  # type: ignore[import-untyped]

    try:
        return {name for name, present in get_host_cpu_features().items() if present}
    except RuntimeError:  # LLVM cannot tell on some processors
        return set()


def best_target(features: set[str]) -> str:
    return next(target for target, needed in TARGETS.items() if features.issuperset(needed.split()))


def writable_copy(kernels: Path, scratch_folders: Iterable[str]) -> Path | None:
    """Numba reads a cache only where it could also write."""
    for folder in scratch_folders:
        try:
            return shutil.copytree(kernels, Path(folder) / f"rnnviz-{kernels.name}", dirs_exist_ok=True)
        except OSError:
            continue
    return None


def main() -> int:
    # Process 1 ignores a signal that has no handler. The server has its own, and calls this one once it has closed.
    signal.signal(signal.SIGTERM, lambda number, _: os._exit(128 + number))
    if sys.argv[1:] == ["--compile-kernels"]:
        compile_kernels()
        return 0
    target = best_target(processor_features())
    if cache := writable_copy(KERNELS / target, SCRATCH_FOLDERS):
        os.environ.update(numba_settings(target, cache), TMPDIR=str(cache.parent))
    else:
        print("rnnviz: no folder is writable, so the kernels compile anew. Mount a tmpfs at /tmp.", file=sys.stderr)

    from rnnviz.cli import main as cli  # only now, since Numba reads its settings on import

    return cli.main()


if __name__ == "__main__":
    sys.exit(main())
