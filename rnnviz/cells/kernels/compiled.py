"""The decorator that turns a Python loop into machine code, and where that code is kept."""

import hashlib
import os
import pickle
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from platformdirs import user_cache_path

from rnnviz.cells.kernels.linking import OPTIONS, link_into_callers

Function = TypeVar("Function", bound=Callable[..., Any])


def _cache_folder() -> Path | None:
    """Named by a hash of all kernel sources: Numba misses a change to a callee in another file."""
    package = Path(__file__).parents[2]
    training = [source for source in package.glob("training/*.py") if b"@kernel" in source.read_bytes()]
    sources = sorted([*package.glob("cells/**/*.py"), *training])
    setup = f"{package} {sys.version} {numba.__version__}".encode()
    digest = hashlib.sha256(setup + b"".join(source.read_bytes() for source in sources)).hexdigest()
    folder = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("rnnviz")) / digest[:16]
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder if os.access(folder, os.W_OK) else None


CACHE_FOLDER = _cache_folder()


class _CheckedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """One kernel's files in Numba's cache. What is damaged counts as absent, so it is compiled and saved again."""

    def _load_index(self) -> Any:
        with suppress(Exception):  # a damaged pickle can raise anything
            return super()._load_index()
        return {}

    def load(self, key: Any) -> Any:
        with suppress(Exception):
            checksum, content = super().load(key)
            if checksum == zlib.crc32(content):  # damaged machine code would crash, or compute something else
                saved_key, code = pickle.loads(content)
                return code if saved_key == key else None  # two processes may have chosen one file name
        return None

    def save(self, key: Any, code: Any) -> None:
        content = self._dump((key, code))
        with suppress(OSError):  # on a full disk, the kernel still runs
            super().save(key, (zlib.crc32(content), content))


def _cache_of(function: Callable[..., Any]) -> Any:
    config: Any = numba.config
    callers_folder, config.CACHE_DIR = config.CACHE_DIR, str(CACHE_FOLDER)
    try:
        cache = FunctionCache(function)
    finally:
        config.CACHE_DIR = callers_folder
    cache._cache_file.__class__ = _CheckedFiles
    return cache


def kernel(function: Function, any_layout: bool = False) -> Function:
    """Compile on first use, run without the GIL, and cache on disk if a folder is writable.

    A kernel that another one calls becomes part of its caller. No kernel can make an array: its caller brings them.
    """

    @cache
    def dispatcher() -> Any:
        compiled = numba.njit(nogil=True, no_cfunc_wrapper=True, **OPTIONS)(function)
        if CACHE_FOLDER:
            compiled._cache = _cache_of(function)  # as `cache=True` does
        return compiled

    @wraps(function)
    def call(*arguments: Any) -> Any:
        return dispatcher()(*arguments)

    vars(call).update(py_func=function, dispatcher=dispatcher)
    link_into_callers(call, lambda *types: function, any_layout)
    return cast(Function, call)


def kernel_for_any_layout(function: Function) -> Function:
    """A kernel that is compiled once for arrays, their transposes and their slices, and not once for each."""
    return kernel(function, any_layout=True)
