"""One BLAS thread. On matrices this small more only get in the way, and their number can change the last bit."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib import import_module
from threading import Lock

from threadpoolctl import ThreadpoolController

_lock, _limit, _users = Lock(), ExitStack(), 0


@cache
def blas() -> ThreadpoolController:
    import_module("scipy.linalg.cython_blas")  # SciPy has a BLAS of its own, which must be loaded to be found
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limits BLAS to one thread in the whole process. The first thread in sets the limit, and the last out lifts it."""
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(blas().limit(limits=1))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()
