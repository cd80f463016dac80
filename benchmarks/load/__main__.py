"""Start a server on loopback, run one trial against it, and exit with 1 on a miss."""

import argparse
import asyncio
import sys

from benchmarks.load.trials import TRIALS, Trial
from benchmarks.load.visitor import real_visitor
from tests.servers import serving

MOST_STUDENTS, MOST_SECONDS = 2000, 3600


async def run(name: str, students: int, seconds: int) -> bool:
    # `link` counts the parts that are computed, so its server must not offer sliders' stops unasked.
    with serving(**{"RNNVIZ_PREPARE": "off"} if name == "link" else {}) as server:
        print(f"{name}: server process {server.process.pid}", flush=True)
        async with asyncio.timeout(seconds + 600), real_visitor(server.url) as visitor:
            await visitor.open("scalar")
            return await TRIALS[name][0](Trial(server, visitor, students, seconds))


def main() -> int:
    trials = "\n".join(f"  {name:9}{trial.__doc__}" for name, (trial, _, _) in TRIALS.items())
    parser = argparse.ArgumentParser(
        "python -m benchmarks.load",
        description=__doc__,
        epilog=f"trials:\n{trials}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("trial", choices=TRIALS)
    parser.add_argument("--students", type=int, help="default: the trial's own")
    parser.add_argument("--seconds", type=int, help="default: the trial's own")
    parser.add_argument("--times", type=int, default=1, help="how many trials, each on a new server; default: 1")
    given = parser.parse_args()
    _, students, seconds = TRIALS[given.trial]
    students, seconds = given.students or students, given.seconds or seconds
    if not (1 <= students <= MOST_STUDENTS and 10 <= seconds <= MOST_SECONDS):
        parser.error(f"--students goes from 1 to {MOST_STUDENTS}, and --seconds from 10 to {MOST_SECONDS}")
    met = []
    for _ in range(max(1, given.times)):
        met.append(asyncio.run(run(given.trial, students, seconds)))
        print("target met" if met[-1] else "target MISSED", flush=True)
    if len(met) > 1:
        print(f"met in {sum(met)} of {len(met)} trials")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
