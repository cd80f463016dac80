"""The one pool of a server process."""

import secrets
from functools import cache

from rnnviz.serving.limits import Limits
from rnnviz.serving.pool import Pool
from rnnviz.serving.warm_up import WarmUp

SERVER_ID = secrets.token_hex(4)  # lets a page notice that it has been handed to another server


@cache
def warm_up() -> WarmUp:
    """The first call starts the pool and its warm-up."""
    thread = WarmUp(Pool(Limits.from_environment()))
    thread.start()
    return thread


def pool() -> Pool:
    return warm_up().pool
