"""One visitor's state between runs of the page. The URL holds the scene; this keeps the two in step."""

import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from rnnviz.serving.scene import Scene
from rnnviz.ui import streamlit_internals


@dataclass
class Visit:
    scene: Scene
    # The URL that the browser last reported, then those written since. A message may carry any of them.
    queries: list[dict[str, str]] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    refusals: dict[str, str] = field(default_factory=dict)  # why a file was not taken, by its slot
    files_open: bool = False  # the "Your files" popover
    drafts: dict[str, tuple[str, str]] = field(default_factory=dict)  # setting: a refused text, and the reason
    last_step: int = 0  # of the guide, to go on from after exploring
    asked: float = 0.0  # when the reader was asked to predict what is on show, or 0
    veiled: bool = False  # the result has yet to be shown
    adding: bool = False  # "Add to lecture" was pressed
    added: dict[str, Any] | None = None  # the step that the browser was last asked to add
    touched: bool = False
    begun: float = 0.0  # when a whole scene was last set

    def touch(self) -> None:
        """Notes that a control was used, so that the scene is written to the URL and not read from it."""
        self.touched = True

    def go(self, scene: Scene) -> None:
        """Changes the scene. A refused text stays in its box, unless its setting has changed.

        A veiled result stays veiled while settings change, so that they can set up the question.
        """
        if (scene.predict, scene.view) != (self.scene.predict, self.scene.view):
            self.ask(scene.predict)
        old, new = self.scene.settings, scene.settings
        self.drafts = {name: draft for name, draft in self.drafts.items() if getattr(old, name) == getattr(new, name)}
        self.last_step = scene.guide or self.scene.guide or self.last_step
        self.scene, self.problems, self.touched = scene.left_if_elsewhere(), [], True

    def ask(self, predicting: bool) -> None:
        """Veils the result for a new prediction, or else puts the last prediction away."""
        self.asked, self.veiled = time.time() * predicting, predicting

    def begin(self, scene: Scene) -> None:
        """Sets a whole scene, as it would open: with no refused text, zoom or hidden curve."""
        self.go(scene)
        self.drafts, self.begun = {}, time.time()

    def change(self, name: str, value: Any) -> None:
        """Changes one setting, or says why not. Refused texts are taken along if they now fit."""
        self.drafts.pop(name, None)
        with suppress(ValueError):
            return self.go(self.scene.but(**{each: text for each, (text, _) in self.drafts.items()}, **{name: value}))
        try:
            self.go(self.scene.but(**{name: value}))
        except ValueError as error:
            self.problems, self.touched = [], True
            if self.scene.settings.specs()[name].kind == "text":
                self.drafts[name] = value, f"Not changed: {error}"
            else:
                self.problems = [f"Not changed: {error}"]

    @property
    def warnings(self) -> list[str]:
        return [*self.problems, *(reason for _, reason in self.drafts.values())]


def arrive(page: str) -> None:
    """Ends the visit to a lesson when another page opens."""
    if st.session_state.get("page", page) != page:
        st.session_state.pop("visit", None)
    st.session_state.page = page


def current(lesson: str) -> Visit:
    """The visit, with its scene read from the URL if the visitor has navigated there."""
    query, went_back = st.query_params.to_dict(), streamlit_internals.is_history_run()
    visit: Visit | None = st.session_state.get("visit")
    if visit is None or visit.scene.lesson != lesson:
        visit = st.session_state.visit = Visit(Scene.opening(lesson))
    if went_back or (query not in visit.queries and not visit.touched):
        visit.scene, problems = Scene.linked(lesson, query)
        if visit.queries:
            visit.begin(visit.scene)
        visit.ask(visit.scene.predict)
        visit.problems = [f"Ignored in the link: {each}" for each in problems[:5]]
        visit.queries, visit.touched = [query], False
    elif query in visit.queries:
        del visit.queries[: visit.queries.index(query)]
    return visit


def write_url(visit: Visit) -> None:
    """Writes the URL on every run but a session's first: an earlier write may have been lost, or landed after Back."""
    if visit.touched and visit.scene.query() != visit.queries[-1]:
        visit.queries.append(visit.scene.query())
    if visit.touched or "written" in st.session_state:
        st.query_params.from_dict(visit.queries[-1])
    visit.touched, st.session_state.written = False, True
