"""The app's own charts as plotly Figures, for a notebook or a script."""

from plotly.graph_objects import Figure
from plotly.subplots import make_subplots

from rnnviz.inspection.measures import layer_name
from rnnviz.inspection.panels import checked_layer, gradient_chart, signal_chart, signals
from rnnviz.inspection.results import GradientFlow, Trace

MOST_STEPS, MOST_UNITS = 1000, 256  # six such heatmaps add 8 MB to a notebook


def trace_figure(trace: Trace, layer: int, sequence: int) -> Figure:
    every, batch = signals(checked_layer(trace, layer)), len(trace.lengths)
    if not -batch <= sequence < batch:
        raise ValueError(f"There is no sequence {sequence}. Set sequence from 0 to {batch - 1}.")
    steps, units = int(trace.lengths[sequence]), max(values.shape[2] for values in every.values())
    window = slice(min(steps, MOST_STEPS)), sequence, slice(MOST_UNITS)
    charts = [signal_chart(name, values[window], digits=4) for name, values in every.items()]
    titles = [chart.title for chart in charts]
    figure = make_subplots(len(charts), shared_xaxes=True, subplot_titles=titles, vertical_spacing=0.25 / len(charts))
    for row, chart in enumerate(charts, 1):
        (marks,), (low, high) = chart.data, figure.get_subplot(row, 1).yaxis.domain
        colorbar = marks["colorbar"] | {"y": (low + high) / 2, "len": high - low, "ypad": 0}
        figure.add_trace(marks | {"z": marks["z"].astype("float32"), "colorbar": colorbar}, row, 1)
        figure.update_yaxes(chart.layout["yaxis"], row=row)
        figure.update_xaxes(chart.layout["xaxis"] | ({"title": None} if row < len(charts) else {}), row=row)
    title = layer_name(trace, layer).capitalize() + f", sequence {sequence}" * (batch > 1)
    title += f", first {MOST_STEPS:,} of {steps:,} steps" * (steps > MOST_STEPS)
    title += f", first {MOST_UNITS} of {units:,} units" * (units > MOST_UNITS)
    return figure.update_layout(title=title, template="plotly_white", height=200 + 150 * len(charts))


def gradient_figure(flow: GradientFlow) -> Figure:
    chart = gradient_chart({"back": flow})
    return Figure(chart.data, chart.layout).update_layout(title=chart.title, template="plotly_white", margin={"t": 60})
