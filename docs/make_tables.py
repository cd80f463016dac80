"""`python -m docs.make_tables` writes the two pages that only list what the code declares."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from rnnviz.core import output_files
from rnnviz.core.settings import spelled
from rnnviz.lessons import CHAPTERS, LESSONS, experiment_of, views_of

DOCS = Path(__file__).parent
MADE = "<!-- Written by `python -m docs.make_tables`. -->"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def short(default: object) -> str:
    text = spelled(default)
    return "an example" if len(text) > 40 or "\n" in text else f"`{text}`" if text else "empty"


def settings_page() -> str:
    sections = [MADE, "# Settings", "[Reference](reference.md#spelling-a-setting) says how to spell them."]
    for name in LESSONS:
        specs = experiment_of(name).Settings.specs().items()
        rows = ([f"`{key}`", short(spec.default), spec.allowed, spec.help] for key, spec in specs)
        sections += [f"## [{name}](lessons/{name}.md)", table(["Setting", "Default", "Allowed", "Meaning"], rows)]
    return "\n\n".join(sections) + "\n"


def lessons_page() -> str:
    sections = [MADE, "# Lessons", "In teaching order. A lesson's name is its URL, and the first view is its default."]
    for chapter, lessons in CHAPTERS.items():
        views = {lesson: ", ".join(f"`{view}`" for view in views_of(lesson.name).VIEWS) for lesson in lessons}
        rows = ([f"[{each.name}]({each.name}.md)", each.question, each.blurb, views[each]] for each in lessons)
        sections += [f"## {chapter}", table(["Lesson", "Question", "Shows", "Views (`view=`)"], rows)]
    return "\n\n".join(sections) + "\n"


PAGES = {DOCS / "settings.md": settings_page, DOCS / "lessons" / "README.md": lessons_page}

if __name__ == "__main__":
    for path, page in PAGES.items():
        output_files.write(path, page())
