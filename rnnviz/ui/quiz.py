"""The self-check page. All that it remembers is in the visitor's session, and goes when the tab closes."""

import secrets
from dataclasses import dataclass, field

import streamlit as st

from rnnviz.core.study import Question
from rnnviz.core.typed_numbers import HINT
from rnnviz.study.questions import TOPICS, nth_question
from rnnviz.ui import watch
from rnnviz.ui.links import lesson_link


@dataclass
class Sitting:
    seed: int = field(default_factory=lambda: secrets.randbits(64))
    index: int = 0
    first_tries: dict[int, bool] = field(default_factory=dict)  # by index
    typed: str | None = None
    shown: bool = False  # the working

    def move_on(self) -> None:
        self.index, self.typed, self.shown = self.index + 1, None, False

    def check(self) -> None:
        self.typed = st.session_state[f"answer-{self.index}"]

    def give_up(self) -> None:
        self.typed, self.shown = None, True
        self.first_tries.setdefault(self.index, False)


def _unbroken(html: str) -> str:
    """So that no line ends between a name and its value."""
    return html.replace(" = ", "&nbsp;=&nbsp;")


def _feedback(sitting: Sitting, question: Question) -> bool:
    """Whether the question is answered."""
    if sitting.typed is None:
        return False
    try:
        right, slip = question.mark(sitting.typed)
    except ValueError as hint:
        st.info(f"{hint} This try does not count.")
        return False
    sitting.first_tries.setdefault(sitting.index, right)
    if right:
        st.success("Right.")
    else:
        st.warning(f"Not yet. {slip} Try again.")
    return right


def show() -> None:
    watch.leave()
    sitting: Sitting = st.session_state.setdefault("sitting", Sitting())
    st.title("Check yourself", anchor=False)
    topic = st.pills("Every topic in turn, or just one", list(TOPICS), wrap=True, on_change=sitting.move_on)
    question = nth_question(topic, sitting.seed, sitting.index)
    with st.container(key="quiz", width=860):
        st.container(key="question").html(f"<p>{_unbroken(question.text)}</p>")
        with st.form("answer", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
            key = f"answer-{sitting.index}"
            st.text_input("Your answer", key=key, autocomplete="off", width=280)
            st.form_submit_button("Check", type="primary", on_click=sitting.check)
        answered = _feedback(sitting, question) or sitting.shown
        if answered:
            st.html(f'<p class="working">The answer is <b>{question.written}</b>: {question.working}.</p>')
        with st.container(horizontal=True):
            if sitting.index in sitting.first_tries:
                lesson_link(question.link, "See why in the lesson")
            if not answered:
                st.button("Show the working", on_click=sitting.give_up)
            st.button("Next question", type="primary" if answered else "secondary", on_click=sitting.move_on)
        if tries := sitting.first_tries.values():
            st.markdown(f"Right at the first try: **{sum(tries)} of {len(tries)}**")
        st.caption(f"{HINT} {'A count has to be exact' if question.whole else 'Two significant digits are enough'}.")
