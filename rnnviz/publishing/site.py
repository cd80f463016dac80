"""Publishes a lecture, or lessons' guides: chooses the boards, reuses or computes them, and writes the site."""

import tempfile
import zlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from rnnviz.charts.board import Json, encode
from rnnviz.core.lecture import Lecture
from rnnviz.lessons import LESSONS, STUDY_PAGES
from rnnviz.player.guides import guide_manifest
from rnnviz.player.manifest import manifest
from rnnviz.publishing import folder, pages, workers
from rnnviz.publishing.boards import Bundle, short_hash
from rnnviz.publishing.packing import pack, unpack
from rnnviz.publishing.selection import Changes, selection
from rnnviz.serving.scene import Scene


@dataclass(frozen=True)
class Published:
    steps: int
    boards: int
    reused: int  # of the boards
    size: int  # in bytes


def _bundles(step: Json) -> list[Bundle]:
    """The first holds the step's own board alone, so that it arrives quickly."""
    scene = Scene.read(step["lesson"], step["query"])[0]
    groups: list[list[Changes]] = [[{}], *selection(scene, step["controls"], step["focus"])]
    return [Bundle(step["lesson"], step["query"], group) for group in groups]


def _read(bundles: Iterable[Bundle], place: Path) -> dict[str, tuple[bytes, int]]:
    """The files of these bundles that lie there undamaged, each with its number of boards."""
    found = {}
    for bundle in bundles:
        with suppress(OSError, ValueError, EOFError, zlib.error):
            content = (place / bundle.name).read_bytes()
            found[bundle.name] = content, len(unpack(content))
    return found


def _fit_controls(step: Json) -> None:
    """Leaves each control the values that were published."""
    singles = {item for held in step["files"].values() for each in held if len(each) == 1 for item in each.items()}
    for control in step["controls"]:
        values = {control["value"], *(value for name, value in singles if name == control["name"])}
        if len(values) == 1:
            control["fixed"] = True
        elif control["kind"] == "slider":
            control["stops"] = [stop for stop in control["stops"] if stop in values]
        else:
            control["choices"] = [choice for choice in control["choices"] if choice[0] in values]


def _publish(lectures: Mapping[str, Json], out: Path, title: str, home: Json | None) -> Published:
    folder.check(out)
    steps = [step for lecture in lectures.values() for step in lecture["steps"]]
    experiments = tqdm([step for step in steps if step["lesson"]], "Planning", bar_format=workers.BAR, leave=False)
    planned = [(step, _bundles(step)) for step in experiments]
    bundles = {bundle.name: bundle for _, each in planned for bundle in each}
    reused = _read(bundles.values(), out / folder.FILES)
    made = dict(reused)
    if missing := [bundle for name, bundle in bundles.items() if name not in reused]:
        with tempfile.TemporaryDirectory(prefix="rnnviz-") as scratch:
            workers.make(missing, Path(scratch))
            made |= _read(missing, Path(scratch))
    for step, each in planned:
        step["files"] = {f"{folder.FILES}/{b.name}": b.changes[: made[b.name][1]] for b in each}
        _fit_controls(step)

    files = {name: content for name, (content, _) in made.items()}

    def add(content: bytes, suffix: str) -> str:
        files[name := short_hash(content) + suffix] = content
        return f"{folder.FILES}/{name}"

    addresses = {name: add(pack([encode(lecture)]), ".js") for name, lecture in lectures.items()}
    page = pages.index(title, {"lectures": addresses, "home": home, "appPages": [*LESSONS, *STUDY_PAGES]}, add)
    folder.write(out, page, files)
    boards, reused_boards = (sum(count for _, count in each.values()) for each in (made, reused))
    return Published(len(steps), boards, reused_boards, len(page) + sum(map(len, files.values())))


def publish_lecture(lecture: Lecture, out: Path, notes: bool = False) -> Published:
    """A site that opens on the lecture's first step. The presenter's notes are in it only if `notes`."""
    played = manifest(lecture, notes) | {"withheld": not notes and any(step.notes for step in lecture.steps)}
    return _publish({"": played}, out, pages.plain_text(lecture.title) or "Lecture", None)


def publish_lessons(out: Path, names: Sequence[str] = tuple(LESSONS)) -> Published:
    """A site of the home page and these lessons' guides."""
    guides = {}
    for before, name, after in zip([None, *names], names, [*names[1:], None], strict=False):
        guide = guide_manifest(name)
        guides[name] = guide | {"before": before, "after": after, "below": guide["below"] + pages.ending(name, after)}
    lessons = [LESSONS[name] for name in names]
    featured = next((lesson for lesson in lessons if lesson.invitation), None)
    home = {
        "html": pages.home(lessons, featured.invitation if featured else ""),
        "featured": featured and featured.name,
    }
    return _publish(guides, out, "rnnviz", home)
