import numpy as np
import plotly.graph_objects as go

from rnnviz.charts.spectrum import spectrum_chart


def test_each_eigenvalue_is_drawn_on_its_side_of_the_circle_and_rounding_does_not_count_as_outside():
    chart = spectrum_chart("spectrum", "", np.array([0.5j, 1 + 1e-7, -9 + 1j]))
    inside, outside = ([*zip(trace["x"], trace["y"], strict=True)] for trace in chart.data)
    assert inside == [(0, 0.5), (1 + 1e-7, 0)] and outside == [(-9, 1)]
    assert chart.summary.startswith("1 of 3") and go.Figure(chart.data, chart.layout).layout.xaxis.range[0] < -9
