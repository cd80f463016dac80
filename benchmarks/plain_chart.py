"""The baseline of browser.py: the scalar lesson's chart through Streamlit's own element."""

import streamlit as st

from rnnviz.charts.board import Chart
from rnnviz.serving.scene import Scene

w = st.slider("w", -3.0, 3.0, 0.9, 0.01)
board = Scene.opening("scalar").but(w=w).plan().run()
for column, chart in zip(st.columns(len(board.panels)), board.panels, strict=True):
    assert isinstance(chart, Chart)
    column.plotly_chart({"data": [{**chart.data[0], "name": str(w)}], "layout": chart.layout}, key=chart.name)
