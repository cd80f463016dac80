from contextlib import ExitStack

import pytest

from rnnviz.serving.limits import Limits
from tests.serving.parts import HeldPool


@pytest.fixture
def new_pool():
    """Its workers take nothing until `parts.finish`, so a test can first line up its requests."""
    with ExitStack() as stack:

        def new(**limits):
            pool = HeldPool(Limits.checked({"workers": 1, **limits}))
            stack.callback(pool.close)
            return pool

        yield new


@pytest.fixture
def pool(new_pool):
    return new_pool()


@pytest.fixture
def diary():
    return []
