"""The exercises page: a prediction first, and only then the run."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from rnnviz.charts.board import Board
from rnnviz.core.plan import Part, Plan, together
from rnnviz.core.settings import quoted
from rnnviz.serving.scene import Scene
from rnnviz.study.exercises import EXERCISES
from rnnviz.ui import watch
from rnnviz.ui.controls import bound
from rnnviz.ui.links import lesson_link, scene_of


@dataclass(frozen=True, kw_only=True)
class Attempt(Scene):
    """An exercise's chart, with the explanation for its sentence once every run is in."""

    exercise: str
    prediction: int

    def plan(self) -> Plan[Board]:
        exercise, chart = EXERCISES[self.exercise], super().plan()
        outcome = exercise.outcome()

        def assemble(values: Mapping[Part, Any]) -> Board:
            board = replace(chart.assemble(values), note="", worked="")
            if not all(part in values and getattr(values[part], "finished", True) for part in outcome.parts):
                return replace(board, sentence="The explanation follows when every run is in.")
            right, explanation = outcome.assemble(values)
            verdict = "As you predicted" if right == self.prediction else "Not as you predicted"
            return replace(board, sentence=f"<b>{verdict}. The answer: {exercise.choices[right]}.</b> {explanation}")

        both: dict[str, Plan[Any]] = {"chart": chart, "outcome": outcome}
        return Plan(together(both).rounds, assemble)


def _chosen() -> str:
    names = list(EXERCISES)
    name = st.query_params.get("exercise", names[0]).strip().lower()
    if name not in names:
        st.warning(f"Ignored in the link: exercise must be one of {', '.join(names)}, not {quoted(name)}.")
        name = names[0]
    st.pills(
        "Exercise",
        names,
        default=name,
        required=True,
        wrap=True,
        format_func=lambda each: EXERCISES[each].label,
        label_visibility="collapsed",
        **bound("exercise", name, lambda picked: st.query_params.update(exercise=picked)),
    )
    return name


def _ask(name: str, made: dict[str, int]) -> None:
    choices = EXERCISES[name].choices
    prediction = st.radio(
        "Your prediction",
        range(len(choices)),
        None,
        choices.__getitem__,
        key=f"prediction-{name}",
        horizontal=True,
        label_visibility="collapsed",
    )
    st.button("Run it", type="primary", disabled=prediction is None, on_click=made.update, args=({name: prediction},))


def show() -> None:
    st.title("Predict, then run", anchor=False)
    with st.container(key="views"):
        name = _chosen()
    exercise, made = EXERCISES[name], st.session_state.setdefault("predictions", {})
    with st.container(key="controls"):
        st.container(key="question").markdown(exercise.question)
        with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
            if name in made:
                st.html(
                    f'<p class="predicted">Your prediction: <b>{exercise.choices[made[name]]}</b></p>', width="content"
                )
                lesson_link(exercise.shown, "Explore it in the lesson")
            else:
                _ask(name, made)
    if name not in made:
        return watch.leave()
    attempt = Attempt(**vars(scene_of(exercise.shown)), exercise=name, prediction=made[name])
    with st.container(key="stage"):
        return watch.show(watch.watch_of(attempt), {"stops": {}}, lambda setting, value: None)
