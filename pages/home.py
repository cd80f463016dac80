import streamlit as st

from rnnviz.lessons import CHAPTERS, LESSONS
from rnnviz.ui import watch

watch.leave()

with st.container(key="welcome", horizontal=True, vertical_alignment="center"):
    st.title("How recurrent networks learn, and fail to", anchor=False)
    with st.container(key="study", horizontal=True, width="content"):
        st.page_link("pages/exercises.py", label="**Exercises:** predict, then run")
        st.page_link("pages/quiz.py", label="**Self-check**")
st.markdown("Each lesson answers one question with an experiment that you can change. Take them in order.")

numbers = {name: number for number, name in enumerate(LESSONS, 1)}
with st.container(key="route", horizontal=True):
    for chapter, lessons in CHAPTERS.items():
        with st.container(gap=None):
            st.header(chapter, anchor=False)
            for lesson in lessons:
                st.page_link(f"pages/{lesson.name}.py", label=f"**{numbers[lesson.name]}. {lesson.question}**")
                st.markdown(lesson.blurb)

st.container(key="history").header("From Elman to Mamba", anchor=False)
with st.container(key="timeline", horizontal=True):
    papers = [(lesson.paper, name) for name, lesson in LESSONS.items() if lesson.paper]
    for paper, name in sorted(papers, key=lambda pair: pair[0].year):
        with st.container(gap=None):
            st.page_link(f"pages/{name}.py", label=f"**{paper.year}** {paper.idea}")
            st.markdown(f"{paper.authors}, [{paper.title}]({paper.url})")
