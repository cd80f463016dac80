"""Plans assemble a first result from the parts that are in."""

from dataclasses import dataclass

import numpy as np
import pytest

from rnnviz.core.plan import by_seed, sweep, together
from rnnviz.core.threads import blas, one_blas_thread
from rnnviz.lessons.truncation import experiment as truncation


@dataclass(frozen=True)
class Square:
    number: int
    cost = 1.0

    def compute(self):
        yield 0.5, None
        yield 1.0, self.number**2


def squares(*numbers):
    return by_seed([Square(number) for number in numbers])


def test_plans_advance_side_by_side_and_compute_a_shared_part_once():
    plan, shares = together({"a": squares(1, 2, 3), "b": squares(4, 2)}), []
    assert [part.number for part in plan.parts] == [1, 4, 2, 3]
    assert plan.cost == 4
    assert plan.run(shares.append) == {"a": [1, 4, 9], "b": [16, 4]}
    assert shares == [eighths / 8 for eighths in range(1, 9)]


def test_seeds_show_in_order_whichever_finishes_first():
    assert squares(1, 2, 3).assemble({Square(1): 1, Square(3): 9}) == [1]


def test_a_sweep_needs_only_its_first_plan():
    plan = sweep({"a": squares(1, 2), "b": squares(3)})
    assert list(plan.rounds[0]) == [Square(1)]
    assert plan.assemble({Square(1): 1}) == {"a": [1]}
    assert plan.run() == {"a": [1, 4], "b": [9]}


def test_only_the_first_run_is_shown_unfinished():
    plan = truncation.plan(truncation.Settings(seeds=2, updates=2000))
    first, second = plan.parts
    (_, begun), *_, (_, done) = first.compute()
    early = plan.assemble({first: begun}).loss
    assert early.shape == (1, 2000) and 0 < np.isfinite(early).sum() < 2000
    np.testing.assert_array_equal(plan.assemble({first: done, second: next(second.compute())[1]}).loss, [done.loss])


def test_the_last_thread_out_gives_the_callers_blas_threads_back():
    def threads():
        return {library["num_threads"] for library in blas().info()}

    if not threads():
        pytest.skip("This BLAS has no thread setting.")
    with blas().limit(limits=2):
        first, second = one_blas_thread(), one_blas_thread()
        first.__enter__(), second.__enter__(), first.__exit__(None, None, None)
        assert threads() == {1}
        second.__exit__(None, None, None)
        assert threads() == {2}
