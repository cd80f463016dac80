"""Measuring the server from outside, and printing what was measured."""

import asyncio
import math
import re
import time
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import psutil

from benchmarks.load.downloads import download
from benchmarks.load.tab import Action
from tests.servers import Server


def percentile(values: Sequence[float], percent: float) -> float:
    """By nearest rank, so that a miss counts as infinitely late."""
    return sorted(values)[math.ceil(len(values) * percent / 100) - 1] if values else math.inf


def spread(seconds: Sequence[float]) -> str:
    figures = {"median": 50, "95%": 95, "99%": 99, "worst": 100}
    return "  ".join(f"{name} {percentile(seconds, percent):.3f}" for name, percent in figures.items())


def share_within(actions: Sequence[Action], seconds: float) -> float:
    return sum(action.first <= seconds for action in actions) / max(len(actions), 1)


def print_actions(title: str, actions: Sequence[Action], limit: float) -> None:
    refused = sum(action.refused for action in actions)
    print(f"{title}: {len(actions)} actions, {refused} refused, {share_within(actions, limit):.1%} within {limit} s")
    print(f"    first result, s   {spread([action.first for action in actions])}")
    if complete := [action.complete for action in actions if action.complete < math.inf]:
        print(f"    complete, s       {spread(complete)}  ({len(actions) - len(complete)} left before that)")


def errors_of(server: Server, *seen_by_visitors: Sequence[str]) -> int:
    """Prints and counts them."""
    logged = re.findall(r"^.*(?:Traceback|ERROR).*$", server.log(), re.MULTILINE)
    errors = Counter([*logged, *(error for errors in seen_by_visitors for error in errors)])
    print(f"errors: {errors.total()}")
    for error, count in errors.most_common(5):
        print(f"    {count} × {error[:200]}")
    if logged:
        print(server.log()[-3000:])
    return errors.total()


@dataclass
class Usage:
    megabytes: list[float] = field(default_factory=list)  # resident, once a second
    peak: float = 0  # resident megabytes, from 50 samples a second
    health: list[float] = field(default_factory=list)  # seconds that the health check took
    counts: Counter[str] = field(default_factory=Counter)  # what the pool's statistics gained
    cores: float = 0
    own_cores: float = 0  # of the simulated students

    def print(self) -> None:
        counts = self.counts
        print(
            f"server: peak {self.peak:.0f} MB, {self.cores:.2f} cores; simulated students: {self.own_cores:.2f} cores"
        )
        print(f"    health check, s   {spread(self.health)}")
        print(
            f"    {counts['parts_computed']} parts computed and {counts['parts_reused']} reused; "
            f"{counts['cache_hits'] / max(counts['requests'], 1):.1%} of {counts['requests']} "
            "requests to the pool had their first result in the cache"
        )


@asynccontextmanager
async def measuring(server: Server) -> AsyncIterator[Usage]:
    usage, process, own = Usage(), psutil.Process(server.process.pid), psutil.Process()

    async def sample() -> None:
        while True:
            usage.megabytes.append(process.memory_info().rss / 1e6)
            began = time.monotonic()
            healthy = await download(server.url, ["_stcore/health"]) == {200}
            usage.health.append(time.monotonic() - began if healthy else math.inf)
            await asyncio.sleep(began + 1 - time.monotonic())

    async def watch_peak() -> None:
        while True:
            usage.peak = max(usage.peak, process.memory_info().rss / 1e6)
            await asyncio.sleep(0.02)

    before = server.status()
    process.cpu_percent()
    own.cpu_percent()
    async with asyncio.TaskGroup() as tasks:
        samplers = [tasks.create_task(sample()), tasks.create_task(watch_peak())]
        yield usage
        for sampler in samplers:
            sampler.cancel()
    usage.cores, usage.own_cores = process.cpu_percent() / 100, own.cpu_percent() / 100
    after = await asyncio.to_thread(server.status)
    usage.counts.update({name: value - before[name] for name, value in after.items() if type(value) is int})
