"""`rnnviz publish`: a lecture, or every lesson's guide, as a static site."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "Write a static site, which works from any web server or from disk, with no Python."
    parser.add_argument("file", nargs="?", metavar="FILE", help="a lecture; default: every lesson's guide")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder to write")
    parser.add_argument("--notes", action="store_true", help="publish the presenter's notes too")


def run(given: argparse.Namespace) -> None:
    raise ValueError("Publishing is not written yet.")
