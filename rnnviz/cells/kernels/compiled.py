"""The decorator that turns a Python loop into machine code, and where that code is kept."""

import hashlib
import os
import pickle
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.extending import intrinsic
from platformdirs import user_cache_path

from rnnviz.core.arrays import Array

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

# No fastmath of any kind. Free to regroup arithmetic, the compiler rounds one way in a fresh kernel and another
# in a cached one, and training magnifies the last bit. "numpy": dividing by 0 gives inf, not an exception.
OPTIONS: dict[str, Any] = {"fastmath": False, "error_model": "numpy"}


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


def kernel(function: Function) -> Function:
    """Compile on first use, run without the GIL, and cache on disk if a folder is writable."""
    compiled = numba.njit(nogil=True, **OPTIONS)(function)
    if CACHE_FOLDER:
        compiled._cache = _cache_of(function)  # as `cache=True` does
    return cast(Function, compiled)


def _borrowed(typing_context: Any, array_type: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(array_type)(context, builder, arguments[0])
        array.meminfo = array.meminfo.type(None)
        return array._getvalue()

    return array_type(array_type), generate


# In a kernel: the same array with no reference count, which each slice of it would otherwise raise and lower.
# Only for an array that the caller holds until the kernel returns.
borrowed: Callable[[Array], Array] = intrinsic(_borrowed)
