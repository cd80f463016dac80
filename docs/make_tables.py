"""`python -m docs.make_tables [LESSON …]` writes the settings and views at the end of each lesson's README.md."""

import sys
from pathlib import Path

from rnnviz.core import output_files
from rnnviz.core.settings import spelled
from rnnviz.lessons import LESSONS, experiment_of, views_of

FOLDERS = Path(__file__).parents[1] / "rnnviz" / "lessons"
START, END = "<!-- Written by `python -m docs.make_tables`: -->", "<!-- End of the written part. -->"


def short(default: object) -> str:
    text = spelled(default)
    return "an example" if len(text) > 40 or "\n" in text else f"`{text}`" if text else "empty"


def readme(name: str) -> str:
    """The lesson's README.md, with a current table between the markers."""
    views = ", ".join(f"`{key}` ({view.label})" for key, view in views_of(name).VIEWS.items())
    lines = ["## Settings and views", f"\nThe first view is the default: {views}.\n"]
    lines += ["| Setting | Default | Allowed | Meaning |", "|---|---|---|---|"]
    for key, spec in experiment_of(name).Settings.specs().items():
        cells = (cell.replace("|", "\\|") for cell in (f"`{key}`", short(spec.default), spec.allowed, spec.help))
        lines.append(f"| {' | '.join(cells)} |")
    before, _, rest = (FOLDERS / name / "README.md").read_text("utf-8").partition(START)
    return "\n".join([before.rstrip(), "", START, *lines, "", END]) + (rest.partition(END)[2] or "\n")


if __name__ == "__main__":
    for name in sys.argv[1:] or LESSONS:
        output_files.write(FOLDERS / name / "README.md", readme(name))
