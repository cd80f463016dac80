"""Where compiled kernels are kept."""

import shutil
from pathlib import Path

import pytest

from rnnviz.cells import compiled


@pytest.fixture
def package(tmp_path, monkeypatch):
    for folder in ("cells", "training"):
        shutil.copytree(Path(compiled.__file__).parents[1] / folder, tmp_path / folder)
    monkeypatch.setattr(compiled, "__file__", str(tmp_path / "cells" / "compiled.py"))
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path


@pytest.mark.parametrize("source", ["cells/activations.py", "training/losses.py"])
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
