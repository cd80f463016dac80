"""What simulated students do."""

import asyncio
import random
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from benchmarks.load.tab import Action, Tab
from rnnviz.serving.load_shedding import RELOAD_SECONDS
from rnnviz.serving.scene import Scene

# Dealt out in turn, so a quarter of the students are on clipping or truncation.
LESSON_MIX = ("scalar", "flow", "clipping", "scalar", "gates", "flow", "truncation", "scalar")
PAUSE = 10.0  # mean seconds between moves
STRAY = 0.25  # the share of moves on which the pointer also crosses the page's other slider
PATIENCE = 10.0  # seconds that a student who is about to leave still waits for an answer


async def within(seconds: float, event: asyncio.Event) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), seconds)


@dataclass
class Group:
    """Students whose figures are reported together."""

    url: str
    files: Sequence[str] = ()
    actions: list[Action] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    mix: Sequence[str] = LESSON_MIX

    def collect(self, tab: Tab) -> None:
        self.actions += tab.actions
        self.errors += tab.errors

    async def study(
        self, number: int, arrival: float, end: float, query: Mapping[str, object] = {}, lesson: str = ""
    ) -> None:
        """Arrive after `arrival` seconds, then move the main slider until `end`, whether or not answers come."""
        dice, leaving = random.Random(number), time.monotonic() + end
        await asyncio.sleep(arrival)
        async with Tab(self.url, lesson or self.mix[number % len(self.mix)]) as tab:
            query = query or Scene.opening(tab.lesson).query()  # a guide's first step may have no slider
            while (await tab.open(query, self.files)).refused:
                if time.monotonic() + (reload := dice.choice(RELOAD_SECONDS)) >= leaving:
                    break
                await asyncio.sleep(reload)
            while (pause := PAUSE * dice.uniform(0.5, 1.5)) < leaving - time.monotonic():
                await asyncio.sleep(pause)
                if tab.ready and not tab.errors:
                    if dice.random() < STRAY:
                        tab.point_at()
                    await tab.move(dice.choice(tab.main_values()))
            await asyncio.sleep(leaving - time.monotonic())
            await within(PATIENCE, tab.actions[-1].ended)
        self.collect(tab)

    async def attend(self, students: int, seconds: float, ramp: float = 10) -> None:
        """A class that arrives within `ramp` seconds."""
        for lesson in self.mix:  # importing a lesson would hold up every student who is being timed
            Scene.opening(lesson)
        await asyncio.gather(*(self.study(n, ramp * n / students, seconds) for n in range(students)))

    async def look(self, lesson: str, query: Mapping[str, object], arrival: float = 0, seconds: float = 60) -> Tab:
        """Open a link, and leave once it is complete or after `seconds`."""
        await asyncio.sleep(arrival)
        async with Tab(self.url, lesson) as tab:
            await within(seconds, (await tab.open(query, self.files)).ended)
        self.collect(tab)
        return tab

    async def step_through(self, lesson: str, moves: int, query: Mapping[str, object] = {}, pause: float = 0) -> None:
        """One student, who waits for each result to be complete."""
        dice, query = random.Random(lesson), query or Scene.opening(lesson).query()
        async with Tab(self.url, lesson) as tab:
            await within(PATIENCE, (await tab.open(query, self.files)).ended)
            await asyncio.sleep(0.8)  # the stops are fetched
            for _ in range(moves if tab.ready else 0):
                await within(PATIENCE, (await tab.move(dice.choice(tab.main_values()))).ended)
                await asyncio.sleep(pause)
        self.collect(tab)
