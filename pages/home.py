import streamlit as st

from rnnviz.lessons import LESSONS
from rnnviz.ui import watch

watch.leave()

st.title("How recurrent networks learn, and fail to", anchor=False)
st.markdown("Every number here is computed as you move the slider. Take the lessons in order; each builds on the last.")

with st.container(key="route"):
    for number, lesson in enumerate(LESSONS.values(), 1):
        with st.container(border=True, gap=None):
            st.page_link(f"pages/{lesson.name}.py", label=f"**{number}. {lesson.question}**")
            st.markdown(lesson.blurb)
