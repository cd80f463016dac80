"""Where compiled kernels are kept."""

import shutil
from pathlib import Path

import pytest

from rnnviz.cells.kernels import compiled


@pytest.fixture
def package(tmp_path, monkeypatch):
    for folder in ("cells", "training"):
        shutil.copytree(Path(compiled.__file__).parents[2] / folder, tmp_path / folder)
    monkeypatch.setattr(compiled, "__file__", str(tmp_path / "cells" / "kernels" / "compiled.py"))
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path


@pytest.mark.parametrize("source", ["cells/kernels/activations.py", "training/losses.py"])
def test_editing_a_callee_moves_the_cache(package, source):
    before = compiled._cache_folder()
    assert before.parent == package / "cache"
    assert compiled._cache_folder() == before
    with (package / source).open("a") as file:
        file.write("\n")
    assert compiled._cache_folder() != before


def test_kernels_work_where_no_cache_can_be_written(package, monkeypatch):
    (package / "cache").write_text("a file where the folder should be")
    monkeypatch.setattr(compiled, "CACHE_FOLDER", compiled._cache_folder())
    assert compiled.CACHE_FOLDER is None
    assert compiled.kernel(lambda x: 2 * x)(21) == 42


def tripled(x):
    return 3 * x


def compilations():
    """How often a new process would have to compile `tripled`, which is first checked."""
    fresh = compiled.kernel(tripled)
    assert fresh(14) == 42
    return sum(fresh.dispatcher().stats.cache_misses.values())


DAMAGE = {
    "emptied": lambda content: b"",
    "cut short": lambda content: content[: len(content) // 2],
    "partly zeroed": lambda content: content[:40] + bytes(len(content) // 4) + content[40 + len(content) // 4 :],
}


@pytest.mark.parametrize("files", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_kernel_is_compiled_and_saved_again(tmp_path, monkeypatch, files, damage):
    monkeypatch.setattr(compiled, "CACHE_FOLDER", tmp_path)
    assert [compilations(), compilations()] == [1, 0]
    (file,) = tmp_path.rglob(files)
    file.write_bytes(damage(file.read_bytes()))
    assert [compilations(), compilations()] == [1, 0]


def test_a_kernel_runs_when_the_disk_is_too_full_to_keep_it(tmp_path, monkeypatch):
    def disk_full(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(compiled, "CACHE_FOLDER", tmp_path)
    monkeypatch.setattr(compiled._CheckedFiles, "_open_for_write", disk_full)
    assert [compilations(), compilations()] == [1, 1]
