"""`rnnviz publish`: a lecture, or every lesson's guide, as a static site."""

import argparse
import signal
import sys
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "Write a static site, which works from any web server or from disk, with no Python."
    parser.add_argument("file", nargs="?", metavar="FILE", help="a lecture; default: every lesson's guide")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder to write")
    parser.add_argument("--notes", action="store_true", help="publish the presenter's notes too")


def run(given: argparse.Namespace) -> None:
    from rnnviz.lectures.files import read_lecture_file
    from rnnviz.player.manifest import manifest
    from rnnviz.publishing.site import publish_lecture, publish_lessons

    lecture = None if given.file is None else read_lecture_file(Path(given.file))
    if lecture:
        played = manifest(lecture, notes=False)
        for problem in (each for part in (played, *played["steps"]) for each in part["problems"]):
            print(f"{Path(given.file).name}: {problem}", file=sys.stderr)
    # Unlike the other commands, this one unwinds at Ctrl-C: it has processes to stop and files to take back.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        site = publish_lecture(lecture, given.out, given.notes) if lecture else publish_lessons(given.out)
    except KeyboardInterrupt:
        sys.exit(130)
    print(
        f"Published {site.steps} steps and {site.boards:,} results ({site.reused:,} reused), {site.size / 1e6:.1f} MB."
    )
    if lecture and not given.notes and any(step.notes for step in lecture.steps):
        print("The presenter's notes were left out. Add --notes to publish them, for anyone to read.")
    print(f"Open {(given.out / 'index.html').absolute()}")
