"""At the largest settings of every view, the pool's estimates cover the bytes taken, and little is sent.

Each size is as large as the settings allow, except that the different runs of a view may take only SECONDS together.
Runs that differ only in their seed are computed once. `CORNER_SECONDS=30` goes further out; `-s` prints the figures.
"""

import os
import sys
from dataclasses import fields, is_dataclass, replace
from functools import lru_cache

import pytest

from rnnviz.charts.board import encode
from rnnviz.core.plan import Call, single
from rnnviz.core.threads import one_blas_thread
from rnnviz.serving import allowance
from rnnviz.serving.admission import Admission
from rnnviz.serving.limits import Limits
from tests.corners import bytes_held, longest, sizes_of, widest, with_peak
from tests.every_lesson import VIEWS, scene_of, specs_of

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The peaks are read from /proc.")

SECONDS = float(os.environ.get("CORNER_SECONDS", "0.4"))
MOST_SENT, MOST_FOR_ONE = 5e6, Admission(Limits().memory_mb * 1e6).most_for_one
# What an estimate may leave out. It is held only while a chunk runs or a board is made, or else is small.
LEFT_OUT_OF_WORKING, LEFT_OUT_OF_KEPT, LEFT_OUT_OF_ASSEMBLING = 8e6, 2e6, 25e6


def kind(part):
    """What parts that differ only in their seed have in common."""
    if isinstance(part, Call):
        return part.function, part.cost, part.memory
    if is_dataclass(part):
        names = [each.name for each in fields(part) if each.compare and each.name != "seed"]
        return type(part), *(kind(getattr(part, name)) for name in names)
    return part


def quick(plan):
    return plan.cost <= Limits().max_seconds and sum({kind(p): p.cost for p in plan.parts}.values()) <= SECONDS


def within(allowed, work):
    """A first try may also load code and fill caches, which happens once."""
    for _ in range(2):
        value, peak = with_peak(work)
        if peak <= allowed:
            break
    return value, peak


@lru_cache(300)
def measured(part):
    allowed = part.memory.working + part.memory.kept + LEFT_OUT_OF_WORKING
    value, peak = within(allowed, single(part).run)
    assert peak <= allowed, f"{part} took {peak:,} bytes"
    return value, bytes_held(value)


def check(scene):
    plan, kinds = scene.plan(), {}
    stand_ins = {part: measured(kinds.setdefault(kind(part), part)) for part in plan.parts}
    held, kept = sum(size for _, size in stand_ins.values()), sum(part.memory.kept for part in plan.parts)
    values, allowed = {part: value for part, (value, _) in stand_ins.items()}, plan.assembling_bytes
    with one_blas_thread():
        board, peak = within(allowed + LEFT_OUT_OF_ASSEMBLING, lambda: encode(plan.assemble(values)))
    print(
        f"\n{scene.lesson} {scene.view}, MB: kept {held / 1e6:.1f} of {kept / 1e6:.1f}, assembling {peak / 1e6:.1f} of "
        f"{allowed / 1e6:.1f}, in all {plan.peak_bytes(1) / 1e6:.0f}, sent {len(board) / 1e6:.2f}",
        end=" ",
    )
    assert held <= kept + LEFT_OUT_OF_KEPT, scene.query()
    assert peak <= allowed + LEFT_OUT_OF_ASSEMBLING, scene.query()
    assert allowance.MOST_BYTES + len(board) <= MOST_SENT, scene.query()


@pytest.mark.parametrize(("lesson", "view"), VIEWS)
def test_the_estimates_cover_the_peaks_and_the_board_is_small(lesson, view):
    wide, long = widest(lesson, view, quick), longest(lesson, view, quick)
    for scene in dict.fromkeys([wide, long, replace(wide, pinned=long.settings) if wide.pinnable else wide]):
        check(scene)


def test_two_hundred_of_the_widest_elman_networks_fit():
    sizes = {"hidden": 256, "seeds": 100, "updates": 24}
    pinned = {f"pin.{name}": size for name, size in sizes.items()}
    scene = scene_of("elman", view="training", order="shuffled", **sizes, **pinned)
    check(scene)
    assert scene.plan().peak_bytes(workers=1) < MOST_FOR_ONE  # with every snapshot of every seed, it is over 2 GB


@pytest.mark.parametrize(("lesson", "view"), VIEWS)
def test_no_link_with_one_size_at_its_highest_is_refused_for_its_memory(lesson, view):
    opening = scene_of(lesson, view=view)
    for name in sizes_of(lesson):
        try:
            scene = opening.but(**{name: specs_of(lesson)[name].high})
        except ValueError:  # the lesson itself refuses it
            continue
        plan = replace(scene, pinned=opening.settings).plan()
        assert plan.cost > Limits().max_seconds or plan.peak_bytes(workers=1) <= MOST_FOR_ONE, scene.query()
