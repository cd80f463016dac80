"""The one pool of a server process, and the settings of the process itself."""

import asyncio
import gc
import os
import secrets
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cache
from typing import Any

from rnnviz.core.plan import Plan
from rnnviz.serving.jobs import Request
from rnnviz.serving.limits import Limits
from rnnviz.serving.pool import Pool
from rnnviz.serving.turns import Turns
from rnnviz.serving.warm_up import WarmUp
from rnnviz.serving.windows import keep_accepting

SERVER_ID = secrets.token_hex(4)  # lets a page notice that it has been handed to another server


@cache
def warm_up() -> WarmUp:
    """The warm-up thread. The first call starts the pool and its warm-up."""
    thread = WarmUp(Pool(Limits.from_environment(), turns().is_behind))
    thread.start()
    return thread


def pool() -> Pool:
    return warm_up().pool


async def awaited(plan: Plan[Any], seconds: float, has_left: Callable[[], Awaitable[bool]], **how: Any) -> Request:
    """Has the pool work on a plan for a web request, until it is done, the time is up or the browser has left."""
    visitor, began = object(), time.monotonic()
    try:
        request = pool().submit(visitor, plan, **how)
        while not request.all_in.is_set() and (waited := time.monotonic() - began) < seconds and not await has_left():
            await asyncio.sleep(min(0.005 + waited / 10, 0.25))
        return request
    finally:
        pool().cancel(visitor)


@cache
def turns() -> Turns:
    return Turns()


def switch_interval(system: str) -> float:
    """Seconds that a thread waits for the GIL before it asks for it. Windows waits whole milliseconds, rounded down."""
    return 0.0015 if system == "win32" else 0.0005


def prepare_for_a_crowd() -> None:
    os.environ["OMP_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = "1"  # torch reads these; the pool has the threads
    # The network thread gives up the GIL for each message, and by default waits 5 ms to get it back from a busy one.
    sys.setswitchinterval(switch_interval(sys.platform))
    gc.set_threshold(10_000)  # at 700, a run's own objects outlive several collections, and bring on the full ones
    if sys.platform == "win32":
        keep_accepting(asyncio.IocpProactor)
    else:
        import resource

        # A visitor takes four file descriptors, and the usual allowance is 1,024, or 256 on macOS.
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 10_000 if hard == resource.RLIM_INFINITY else min(hard, 65_536)
        with suppress(ValueError, OSError):
            if 0 < soft < wanted:
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
