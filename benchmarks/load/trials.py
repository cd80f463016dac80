"""The trials. Each prints its figures and returns whether they meet its target."""

import asyncio
import bisect
import itertools
import random
import statistics
import time
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from urllib.parse import urlencode

import psutil

from benchmarks.load import report
from benchmarks.load.report import errors_of, measuring, percentile, print_actions, share_within
from benchmarks.load.students import LESSON_MIX, Group
from benchmarks.load.tab import Action
from benchmarks.load.uploads import UploadingTab, large_csv
from benchmarks.load.visitor import Visitor
from rnnviz import lessons
from rnnviz.serving.limits import Limits
from rnnviz.serving.scene import Scene
from tests.servers import Server, serving

LESSONS = sorted(set(LESSON_MIX))


@dataclass
class Trial:
    server: Server
    visitor: Visitor
    students: int
    seconds: float

    def group(self) -> Group:
        return Group(self.server.url, list(self.visitor.files))

    async def alone(self, seed: int) -> Group:
        """One student in each lesson in turn. A seed of its own keeps its results of no use to anyone else."""
        student = self.group()
        for lesson in LESSONS:
            await student.step_through(lesson, 2 * LESSON_MIX.count(lesson), {"seed": seed})
        return student

    async def baseline(self) -> Group:
        student = await self.alone(seed=1000)
        print_actions("one student alone", student.actions, 1.5)
        print_actions("Chromium alone", await self.visitor.move(5, 0.3), 1.5)
        return student


async def lecture(trial: Trial, mix: Sequence[str] = LESSON_MIX) -> bool:
    """A class moves sliders. All get in, 95% of first results within 1.5 s, no stall over 5 s, under 1 GB."""
    await trial.baseline()
    group = replace(trial.group(), mix=mix)
    async with measuring(trial.server) as usage:
        _, clicks = await asyncio.gather(
            group.attend(trial.students, trial.seconds, ramp=trial.students / 10),
            trial.visitor.move(int(trial.seconds / 5.5), 5),
        )
    print_actions(f"{trial.students} students", group.actions, 1.5)
    print_actions("  opening a page", [action for action in group.actions if action.opening], 1.5)
    for lesson in sorted({action.lesson for action in group.actions if not action.opening}):
        print_actions(f"  moves in {lesson}", [a for a in group.actions if a.lesson == lesson and not a.opening], 1.5)
    print_actions("Chromium alongside", clicks, 1.5)
    usage.print()
    stall = max(*usage.health, *(action.heard for action in group.actions))
    print(f"longest stall, which is the longest wait for any answer: {stall:.2f} s")
    errors = errors_of(trial.server, group.errors, trial.visitor.errors)
    fast = share_within(group.actions, 1.5) >= 0.95 and stall <= 5
    return not errors and fast and not any(action.turned_away for action in group.actions) and usage.peak < 1000


async def spread(trial: Trial) -> bool:
    """As lecture, with the class spread evenly over all lessons. Where a lesson has no slider, a student only reads."""
    return await lecture(trial, list(lessons.LESSONS))


async def _open_together(trial: Trial, query: Mapping[str, str], with_chromium: bool) -> bool:
    async def real_one() -> None:
        if with_chromium:
            await asyncio.sleep(trial.seconds / 2)
            print_actions("Chromium alongside", [await trial.visitor.open(f"clipping?{urlencode(query)}")], 3)

    group, dice = trial.group(), random.Random(0)
    async with measuring(trial.server) as usage:
        looks = [group.look("clipping", query, dice.uniform(0, trial.seconds)) for _ in range(trial.students)]
        await asyncio.gather(real_one(), *looks)
    print_actions(f"{trial.students} students, {'with' if with_chromium else 'without'} Chromium", group.actions, 3)
    usage.print()
    needed = len(Scene.read("clipping", query)[0].plan().parts)
    print(f"the link has {needed} parts")
    errors = errors_of(trial.server, group.errors, trial.visitor.errors)
    return not errors and usage.counts["parts_computed"] == needed and share_within(group.actions, 3) >= 0.95


async def link(trial: Trial) -> bool:
    """A class opens one link that nobody has computed. It is computed once, and 95% see it within 3 s."""
    alone = trial.group()
    await alone.look("clipping", {"seed": 1000})
    print_actions("one student alone", alone.actions, 3)
    print_actions("Chromium alone", [await trial.visitor.open("clipping?seed=2000")], 3)
    held = []
    # Chromium's first load takes a core for seconds, as a student's browser would not take the server's.
    for lr, with_chromium in (("0.05", True), ("0.06", False)):
        await asyncio.sleep(3)
        held.append(await _open_together(trial, {"clip": "2", "lr": lr}, with_chromium))
    return all(held)


def _largest(lesson: str, query: Mapping[str, str], name: str) -> dict[str, str]:
    """The query with `name` as high as the settings and the server allow."""
    most_seconds = Limits.from_environment().max_seconds

    def refused(value: int) -> bool:
        scene, problems = Scene.read(lesson, {**query, name: str(value)})
        return bool(problems) or scene.plan().cost > most_seconds

    return {**query, name: str(bisect.bisect(range(1, 100_001), False, key=refused))}


async def largest(trial: Trial) -> bool:
    """Five visitors ask for the largest runs allowed. Another's scalar slider answers within 500 ms."""
    requests = [
        ("clipping", {"cell": "lstm", "steps": "1000", "seeds": "1", "seed": "11"}, "updates"),
        ("clipping", {"cell": "gru", "steps": "300", "seeds": "5", "seed": "21"}, "updates"),
        ("truncation", {"window": "128", "seeds": "3", "seed": "31"}, "updates"),
        ("truncation", {"view": "map", "seed": "41"}, "updates"),
        ("flow", {"hidden": "255", "seeds": "10", "seed": "51"}, "steps"),
    ]
    runs = [(lesson, _largest(lesson, query, name)) for lesson, query, name in requests]
    for lesson, query in runs:
        print(f"{lesson}?{urlencode(query)}: estimated at {Scene.read(lesson, query)[0].plan().cost:.0f} s")
    alone, other, heavy = trial.group(), trial.group(), trial.group()
    await alone.step_through("scalar", 20)
    print_actions("one student alone", alone.actions[1:], 0.5)
    print_actions("Chromium alone", await trial.visitor.move(5, 0.3), 0.5)
    async with measuring(trial.server) as usage:
        asking = asyncio.gather(*(heavy.look(*run, seconds=trial.seconds) for run in runs))
        moves = int(trial.seconds * 0.6)
        _, clicks = await asyncio.gather(
            other.step_through("scalar", 2 * moves, pause=0.5), trial.visitor.move(moves, 1)
        )
        still_running = trial.server.status()["visitors_waiting"]
        await asking
    print_actions("a student on scalar", other.actions[1:], 0.5)
    print_actions("Chromium on scalar", clicks, 0.5)
    print(f"{still_running} of the {len(runs)} runs were still going at the last move")
    usage.print()
    errors = errors_of(trial.server, heavy.errors, other.errors, trial.visitor.errors)
    taken = not any(action.refused for action in heavy.actions)
    return not errors and taken and share_within([*other.actions[1:], *clicks], 0.5) == 1


async def uploads(trial: Trial) -> bool:
    """Six visitors upload a 24 MB CSV at once, and train on it. Under 1.5 GB, and another's sliders answer in 1 s."""
    content, others = large_csv(), {"scalar": trial.group(), "flow": trial.group()}  # flow needs the pool
    clicks: list[Action] = []

    async def work(tab: UploadingTab) -> None:
        await tab.upload("large.csv", content)
        asked = time.monotonic() - began
        await tab.train_on("x3")
        print(f"    asked for its column after {asked:.1f} s, trained after {time.monotonic() - began:.1f} s")

    async def slide(lesson: str) -> None:
        for seed in itertools.takewhile(lambda _: not working.done(), itertools.count(3000, 100)):
            await others[lesson].step_through(lesson, 10, {"seed": seed}, pause=0.5)

    async def click() -> None:
        while not working.done():
            clicks.extend(await trial.visitor.move(1, 1))

    for lesson in others:
        await (alone := trial.group()).step_through(lesson, 10, {"seed": 1000})
        print_actions(f"a student on {lesson}, alone", alone.actions[1:], 1)
    print_actions("Chromium alone", await trial.visitor.move(5, 0.3), 1)
    async with AsyncExitStack() as stack:
        tabs = [await stack.enter_async_context(UploadingTab(trial.server.url)) for _ in range(trial.students)]
        for tab in tabs:
            await (await tab.open({"source": "data"})).ended.wait()
            await tab.open_files()
        print(f"{len(tabs)} uploads of {len(content) / 1e6:.1f} MB")
        async with measuring(trial.server) as usage:
            began, working = time.monotonic(), asyncio.gather(*map(work, tabs))
            await asyncio.gather(working, click(), *map(slide, others))
    moves = {lesson: [action for action in group.actions if not action.opening] for lesson, group in others.items()}
    for lesson, actions in moves.items():
        print_actions(f"a student on {lesson}", actions, 1)
    print_actions("Chromium on scalar", clicks, 1)
    usage.print()
    errors = errors_of(trial.server, trial.visitor.errors, *(each.errors for each in (*tabs, *others.values())))
    return not errors and usage.peak < 1500 and all(share_within(each, 1) == 1 for each in (clicks, *moves.values()))


async def flood(trial: Trial) -> bool:
    """Far too many students. Those let in wait a median under 1.5 s, the rest are turned away at once; it recovers."""
    before = await trial.baseline()
    group = trial.group()
    async with measuring(trial.server) as usage:
        _, clicks = await asyncio.gather(
            group.attend(trial.students, trial.seconds, ramp=20), trial.visitor.move(int(trial.seconds / 7), 5)
        )
    left = time.monotonic()
    after = await trial.alone(seed=2000)
    let_in = [action for action in group.actions if not action.turned_away]
    refusals = [action.heard for action in group.actions if action.turned_away]
    openings = [action for action in let_in if action.opening]
    print_actions(f"{len(openings)} of {trial.students} students let in", let_in, 1.5)
    print_actions("  opening a page", openings, 1.5)
    print_actions("  their moves", [action for action in let_in if not action.opening], 1.5)
    print(f"{len(refusals)} busy pages, s   {report.spread(refusals)}")
    print_actions("Chromium alongside", clicks, 1.5)
    usage.print()
    print_actions(f"one student, in the {time.monotonic() - left:.0f} s after they left", after.actions, 1.5)
    in_time = time.monotonic() - left <= 30
    print(f"log: {len(trial.server.log().splitlines())} lines")
    errors = errors_of(trial.server, group.errors, after.errors, trial.visitor.errors)
    times = [[action.first for action in each.actions] for each in (before, after)]
    normal = all(percentile(times[1], at) <= 1.5 * percentile(times[0], at) + 0.05 for at in (50, 95))
    fast = percentile([action.first for action in let_in], 50) < 1.5
    return not errors and fast and (not refusals or percentile(refusals, 95) <= 1.5) and normal and in_time


async def soak(trial: Trial) -> bool:
    """Ever-new visitors with ever-new settings. Memory levels off, and no thread or run is left behind."""
    process, group, numbers = psutil.Process(trial.server.process.pid), trial.group(), itertools.count()
    await trial.alone(seed=1000)

    async def at_rest(title: str) -> dict[str, int]:
        await asyncio.sleep(45)  # a closed tab's session is kept for 30 s, in case it comes back
        status = trial.server.status()
        counts = {name: status[name] for name in ("threads", "visitors_waiting", "unfinished_parts", "visitors")}
        counts["open files"] = process.num_fds() if psutil.POSIX else 0
        print(
            f"{title}: {process.memory_info().rss / 1e6:.0f} MB, cache {status['cache_bytes'] / 1e6:.0f} MB, {counts}"
        )
        return counts

    async def seat() -> None:
        while time.monotonic() < end:
            number = next(numbers)
            query, dice = {"seed": 10_000 + 100 * number}, random.Random(number)
            if number % 10 == 0:  # leaves in the middle of a long run
                await group.look("truncation", {**query, "updates": 50_000}, seconds=0.5)
            elif number % 10 == 1:  # results large enough to turn the cache over
                await group.look("flow", {**query, "steps": dice.randrange(2000, 10_000), "hidden": 16, "seeds": 3})
            else:
                await group.study(number, 0, dice.uniform(5, 35), query)

    before = await at_rest("at rest before")
    end = time.monotonic() + trial.seconds
    async with measuring(trial.server) as usage:
        await asyncio.gather(*(seat() for _ in range(trial.students)), trial.visitor.move(int(trial.seconds / 31), 30))
    after = await at_rest("at rest after")
    tenth = len(usage.megabytes) // 10
    levels = [statistics.median(usage.megabytes[index * tenth :][:tenth]) for index in range(10)]
    print(f"{next(numbers)} visitors, {len(group.actions)} actions")
    print(f"median MB in each tenth of the trial: {' '.join(f'{level:.0f}' for level in levels)}")
    usage.print()
    errors = errors_of(trial.server, group.errors, trial.visitor.errors)
    return not errors and levels[-1] <= 1.05 * levels[5] and all(after[name] <= before[name] for name in before)


async def same(trial: Trial) -> bool:
    """The same settings on a loaded server, and on a fresh one with nobody else, give identical boards."""
    probes = [(lesson, {"seed": seed, "seeds": 2}) for seed in (500, 600) for lesson in LESSONS if lesson != "scalar"]
    probes += [("scalar", {"seed": 500}), ("clipping", {"seed": 700, "seeds": 2, "view": "reach"})]

    async def boards(group: Group, arrival: float = 0) -> list[object]:
        await asyncio.sleep(arrival)
        tabs = [await group.look(lesson, query) for lesson, query in probes]
        return [tab.board if tab.message["status"]["state"] == "done" else None for tab in tabs]

    with serving() as fresh:
        alone = await boards(Group(fresh.url))
    crowd, probing = trial.group(), Group(trial.server.url)
    _, loaded = await asyncio.gather(crowd.attend(trial.students, trial.seconds), boards(probing, arrival=10))
    identical = sum(first is not None and first == second for first, second in zip(alone, loaded, strict=True))
    print(f"{identical} of {len(probes)} boards are identical, beside {trial.students} students")
    return not errors_of(trial.server, crowd.errors, probing.errors) and identical == len(probes)


# Each with its number of students and its seconds.
TRIALS = {
    "lecture": (lecture, 300, 90),
    "spread": (spread, 100, 90),
    "link": (link, 100, 10),
    "largest": (largest, 5, 30),
    "uploads": (uploads, 6, 10),
    "flood": (flood, 1000, 45),
    "soak": (soak, 20, 1200),
    "same": (same, 100, 30),
}
