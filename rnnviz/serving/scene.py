"""A scene is all that decides what a lesson shows. It is kept in the URL, so a link is a scene, less any uploads."""

import threading
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any, Self

from rnnviz.charts.board import Board
from rnnviz.charts.ghost import pinned_differences, with_ghost
from rnnviz.charts.thinning import thinned
from rnnviz.core.lecture import Step
from rnnviz.core.plan import Part, Plan, together
from rnnviz.core.settings import BaseSettings, quoted
from rnnviz.core.uploads import NO_UPLOADS, Uploads
from rnnviz.lectures.guides import guide_of
from rnnviz.lessons import views_of
from rnnviz.serving.compiler import COMPILER

SWITCHES = ("pin", "present", "predict")
ON, OFF = ("1", "true", "on", "yes"), ("0", "false", "off", "no")
LARGE_BOARD_BYTES = 20e6
_one_large_board = threading.Lock()  # pages assemble on threads of their own, even what the pool had in its cache


def _plain(name: str) -> str:
    return name.strip().lower().replace("-", "_")


@dataclass(frozen=True)
class Scene:
    lesson: str
    settings: BaseSettings
    view: str
    pinned: BaseSettings | None = None
    present: bool = False
    predict: bool = False
    uploads: Uploads = NO_UPLOADS
    guide: int = 0  # the step of the lesson's guide, from 1; 0 while the reader explores

    @classmethod
    def read(cls, lesson: str, query: Mapping[str, str]) -> tuple[Self, list[str]]:
        """The scene that a URL's parameters describe, and what had to be ignored."""
        module, problems = views_of(lesson), []
        given = {_plain(name): value for name, value in query.items()}
        views = list(module.VIEWS)
        view = given.pop("view", views[0]).strip().lower()
        if view not in views:
            problems.append(f"view must be one of {', '.join(views)}, not {quoted(view)}.")
            view = views[0]
        guide, count = given.pop("guide", "0").strip(), len(guide_of(lesson).steps)
        if guide not in map(str, range(count + 1)):
            problems.append(f"guide must be a step from 1 to {count}, not {quoted(guide)}.")
            guide = "0"
        switches = {name: given.pop(name, "0").strip().lower() for name in SWITCHES}
        for name, value in switches.items():
            if value not in ON + OFF:
                problems.append(f"{name} must be 1 or 0, not {quoted(value)}.")
        of_pin = {name.removeprefix("pin."): given.pop(name) for name in list(given) if name.startswith("pin.")}
        settings, ignored = module.Settings.lenient(given)
        pinned, ignored_of_pin = module.Settings.lenient(of_pin)
        problems += ignored + [f"For the pinned curve: {problem}" for problem in ignored_of_pin]
        pin, present, predict = (value in ON for value in switches.values())
        scene = cls(lesson, settings, view, pinned if pin or of_pin else None, present, predict, guide=int(guide))
        return scene, problems

    @classmethod
    def linked(cls, lesson: str, query: Mapping[str, str]) -> tuple[Self, list[str]]:
        """As `read`, but a link that gives no setting, view or pin opens a step of the guide: the first, or its own."""
        scene, problems = cls.read(lesson, query)
        if {_plain(name).partition(".")[0] for name in query}.isdisjoint([*scene.settings.specs(), "view", "pin"]):
            return scene.at_step(scene.guide or 1), problems
        return scene.left_if_elsewhere(), problems

    @classmethod
    def opening(cls, lesson: str) -> Self:
        """The lesson's first view, with every setting at its default."""
        return cls.read(lesson, {})[0]

    def at_step(self, number: int) -> Self:
        """That step of the guide. Presenter mode stays as it is."""
        stepped = self.read(self.lesson, guide_of(self.lesson).steps[number - 1].query)[0]
        return replace(self, settings=stepped.settings, view=stepped.view, pinned=stepped.pinned, guide=number)

    @property
    def step(self) -> Step | None:
        return guide_of(self.lesson).steps[self.guide - 1] if self.guide else None

    def left_if_elsewhere(self) -> Self:
        """Out of the guide, if the step's words are about another view."""
        return replace(self, guide=0) if self.guide and self.at_step(self.guide).view != self.view else self

    @property
    def departs_from_step(self) -> bool:
        """Whether a setting has changed that the step does not invite the reader to move."""
        if not self.step:
            return False
        given = dict(self.at_step(self.guide).settings)
        return any(value != given[name] and name not in self.step.focus for name, value in self.settings)

    def query(self) -> dict[str, str]:
        """Only what is not at its default. If all is, the view is named, since a bare link opens the guide."""
        query = self.settings.changed()
        if self.view != next(iter(views_of(self.lesson).VIEWS)):
            query["view"] = self.view
        if self.pinned:
            query |= {f"pin.{name}": value for name, value in self.pinned.changed().items()} or {"pin": "1"}
        query = (query or {"view": self.view}) | ({"guide": str(self.guide)} if self.guide else {})
        return query | {name: "1" for name in ("present", "predict") if getattr(self, name)}

    def but(self, **changes: Any) -> Self:
        return replace(self, settings=self.settings.but(**changes))

    @property
    def content(self) -> Self:
        """Without what changes only the look."""
        return replace(self, present=False, predict=False, guide=0)

    @property
    def pinnable(self) -> bool:
        return views_of(self.lesson).VIEWS[self.view].pinnable

    def plan(self) -> Plan[Board]:
        """Of the board as it is sent."""
        whole = self._whole_plan()

        def assemble(values: Mapping[Part, Any]) -> Board:
            with _one_large_board if whole.assembling_bytes > LARGE_BOARD_BYTES else nullcontext():
                return thinned(COMPILER.wait_for(lambda: whole.assemble(values)) if values else whole.assemble(values))

        return Plan(whole.rounds, assemble)

    def _whole_plan(self) -> Plan[Board]:
        view = views_of(self.lesson).VIEWS[self.view]
        files = () if self.uploads is NO_UPLOADS else (self.uploads,)
        if self.pinned is None or not view.pinnable:
            return view.plan(self.settings, *files)
        differences = pinned_differences(self.settings, self.pinned)
        both = together({"now": view.plan(self.settings, *files), "pinned": view.plan(self.pinned, *files)})
        return both.then(lambda boards: with_ghost(boards["now"], boards["pinned"], differences))
