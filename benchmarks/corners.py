"""Open every view at its largest settings on a real server, while another visitor moves sliders. Linux only.

A lesson's links are opened all at once, a tab for each. Exits with 1 if the server passes 1.5 GB, a slider waits over
1 s, or a view is sent over 5 MB.
"""

import argparse
import asyncio
import random
import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl, urlencode

from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from benchmarks.load.report import errors_of
from benchmarks.load.stops import Stops
from benchmarks.load.students import within
from benchmarks.load.tab import Tab
from rnnviz.core.plan import Plan
from rnnviz.lessons import LESSONS, views_of
from rnnviz.serving.admission import Admission
from rnnviz.serving.limits import Limits
from rnnviz.serving.scene import Scene
from tests.corners import longest, reset_peak, resident, widest
from tests.servers import Server, serving

MOST_RESIDENT, MOST_SENT, SLOWEST = 1.5e9, 5e6, 1.0
FINISHING_SECONDS = 4  # of estimated work, for the corners that are meant to be seen to their end
PATIENCE = 300
# Quick for their size, and always run to their end.
BULKY = {
    "bulky-elman": (
        "elman",
        "view=training&hidden=256&seeds=100&updates=24&order=shuffled&pin.hidden=256&pin.seeds=100&pin.updates=24",
    ),
    "bulky-flow": ("flow", "steps=20000&hidden=1&seeds=10"),
}


class CountingTab(Tab):
    """Counts the bytes of its page's elements, every board among them, and of its drag previews."""

    received = 0

    def _take_element(self, message: ForwardMsg) -> None:
        self.received += message.ByteSize()
        super()._take_element(message)

    async def _fetch_stops(self, stops: Stops) -> None:
        before = stops.received
        try:
            await stops.fetch()
        finally:
            self.received += stops.received - before


def scenes_of(name: str) -> list[Scene]:
    """For each view, two corners at the server's limits, and two more that are quick enough to finish."""
    if name in BULKY:
        lesson, query = BULKY[name]
        return [Scene.read(lesson, dict(parse_qsl(query)))[0]]
    limits = Limits.from_environment()
    most_bytes, scenes = Admission(limits.memory_mb * 1e6).most_for_one, []
    for seconds in (FINISHING_SECONDS, limits.max_seconds):

        def fits(plan: Plan[Any], seconds: float = seconds) -> bool:
            return plan.cost <= seconds and plan.peak_bytes(1) <= most_bytes

        for view in views_of(name).VIEWS:
            wide, long = widest(name, view, fits), longest(name, view, fits)
            both = replace(long, pinned=wide.settings)
            scenes += [wide, both if long.pinnable and fits(both.plan()) else long]
    return list(dict.fromkeys(scenes))


async def look(server: Server, scene: Scene, seconds: float) -> CountingTab:
    async with CountingTab(server.url, scene.lesson) as tab:
        await within(seconds, (await tab.open(scene.query())).ended)
        tab.point_at()
        await asyncio.sleep(2)  # for its previews
    return tab


async def trial(server: Server, name: str, scenes: Sequence[Scene], seconds: float) -> bool:
    """The other visitor is on `scalar`, which needs no pool, and on `flow`, with a seed that nobody has computed."""
    dice = random.Random(name)
    async with Tab(server.url, "scalar") as light, Tab(server.url, "flow") as pooled:
        for other in (light, pooled):
            await within(PATIENCE, (await other.open({"seed": dice.randrange(10**6)})).ended)
        reset_peak(server.process.pid)
        looking = asyncio.gather(*(look(server, scene, seconds) for scene in scenes), asyncio.sleep(3))
        while not looking.done():
            for other in (light, pooled):
                await within(PATIENCE, (await other.move(dice.choice(other.main_values()))).answered)
                await asyncio.sleep(0.3)
    tabs: list[Any] = (await looking)[:-1]
    peak, sent = resident("VmHWM", server.process.pid), max((tab.received for tab in tabs), default=0)
    waits = sorted(action.first for other in (light, pooled) for action in other.actions[1:])
    states = [tab.message.get("status", {}).get("state") for tab in tabs]
    print(
        f"{name:14}{len(tabs):6}{states.count('done'):6}{states.count('refused'):9}{peak / 1e6:10.0f}"
        f"{sent / 1e6:10.2f}{waits[len(waits) // 2]:12.2f}{waits[-1]:8.2f}",
        flush=True,
    )
    errors = [error for tab in [*tabs, light, pooled] for error in tab.errors]
    for error in errors:
        print(f"    {error}")
    for scene, tab, state in zip(scenes, tabs, states, strict=True):
        if tab.received > MOST_SENT or state == "refused":
            print(f"    {state}, {tab.received / 1e6:.1f} MB: {scene.lesson}?{urlencode(scene.query())[:200]}")
    served = not errors and "refused" not in states
    return served and peak < MOST_RESIDENT and sent <= MOST_SENT and waits[-1] <= SLOWEST


def main() -> int:
    names = [*BULKY, *LESSONS]
    parser = argparse.ArgumentParser("python -m benchmarks.corners", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="LESSON", help=f"default: all of {', '.join(names)}")
    parser.add_argument("--seconds", type=float, default=20, help="after which an unfinished tab leaves; default: 20")
    given = parser.parse_args()
    if unknown := set(given.names) - set(names):
        parser.error(f"There is no {', '.join(sorted(unknown))}. Choose from {', '.join(names)}.")
    with serving() as server:
        print(f"{'':14}  tabs  done  refused   peak MB   sent MB   slider, s   worst")
        met = [asyncio.run(trial(server, "baseline", [], 0))]
        for name in given.names or names:
            met.append(asyncio.run(trial(server, name, scenes_of(name), PATIENCE if name in BULKY else given.seconds)))
        met.append(not errors_of(server))
    print("target met" if all(met) else "target MISSED")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
