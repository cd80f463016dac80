"""Simulated students on a published site behind nginx, which compresses each answer afresh.

They arrive over a minute, each with an empty cache and at a lesson of their own, and take a step every 3 to 9 seconds.
A step is timed until its board and all the stops of its sliders are in. A browser fetches those ahead, and waits less.
"""

import asyncio
import random
import re
import resource
import time
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

import numpy as np

from benchmarks.browser import report
from tests.publishing.sites import contents_of, hosted, lectures_of

STUDENTS, ARRIVING_SECONDS, TOGETHER_SECONDS = 1000, 60, 30
PAUSE_SECONDS = (3, 9)


@dataclass
class Record:
    first_visits: list[float] = field(default_factory=list)  # in ms, as are the steps
    steps: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


async def fetch(address: SplitResult, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, file: str) -> None:
    writer.write(
        f"GET {address.path}{file} HTTP/1.1\r\nHost: {address.netloc}\r\nAccept-Encoding: gzip\r\n\r\n".encode()
    )
    head = await reader.readuntil(b"\r\n\r\n")
    if not head.startswith(b"HTTP/1.1 200"):
        raise OSError(f"{head.splitlines()[0]!r} for {file}")
    if length := re.search(rb"Content-Length: (\d+)", head):
        await reader.readexactly(int(length[1]))
        return
    while (
        await reader.readexactly(int(await reader.readline(), 16) + 2) != b"\r\n"
    ):  # chunks, of which the last is empty
        pass


async def student(address: SplitResult, visits: list[list[str]], arrival: float, end: float, record: Record) -> None:
    """`visits` are the files of the first visit, and then those of each step."""
    pauses = random.Random(arrival)
    due = time.perf_counter() + arrival  # timed from when it was due, so that a busy simulator hides no delay
    await asyncio.sleep(arrival)
    try:
        reader, writer = await asyncio.open_connection(address.hostname, address.port, limit=1 << 20)
        for number, files in enumerate(visits):
            for file in files:
                await asyncio.wait_for(fetch(address, reader, writer, file), 30)
            (record.steps if number else record.first_visits).append(1000 * (time.perf_counter() - due))
            if (due := time.perf_counter() + pauses.uniform(*PAUSE_SECONDS)) > end:
                break
            await asyncio.sleep(due - time.perf_counter())
        writer.close()
    except (OSError, EOFError, ValueError) as error:
        record.errors.append(repr(error))


async def hall(site: Path, address: str, students: int, arriving: float, together: float) -> Record:
    manifests, steps, starts = contents_of(site)["lectures"], [], []
    for name, lecture in lectures_of(site).items():
        starts.append(len(steps))
        steps += [
            [manifests[name]] * (at == 0) + list(each.get("files", [])) for at, each in enumerate(lecture["steps"])
        ]
    named = set(re.findall(r"files/\w+\.(?:js|woff2)", (site / "index.html").read_text("utf-8")))
    opening, draw, record = ["", *named - set(manifests.values())], random.Random(0), Record()
    end = time.perf_counter() + arriving + together
    async with asyncio.TaskGroup() as group:
        for _ in range(students):
            start = draw.choice(starts)
            first, *later = steps[start:] + steps[:start]
            visits = [opening + first, *later]
            group.create_task(student(urlsplit(address), visits, draw.uniform(0, arriving), end, record))
    return record


def crowd(site: Path) -> list[bool]:
    resource.setrlimit(resource.RLIMIT_NOFILE, (4 * STUDENTS, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    with hosted(site) as address:
        few = asyncio.run(hall(site, address, 20, 5, 10))
        many = asyncio.run(hall(site, address, STUDENTS, ARRIVING_SECONDS, TOGETHER_SECONDS))
    print(*many.errors[:5], sep="\n")
    return [
        report("Baseline, 20 students: 95% of steps within", np.percentile(few.steps, 95), "ms"),
        report(f"{STUDENTS:,} students: errors", len(many.errors), "", most=0),
        report("  95% of first visits within", np.percentile(many.first_visits, 95), "ms"),
        report(f"  95% of {len(many.steps):,} steps within", np.percentile(many.steps, 95), "ms", most=300),
    ]
