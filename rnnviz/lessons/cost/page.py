from rnnviz.core.page import Page
from rnnviz.lessons.cost import layers, timings

PAGE = Page(
    controls=["steps", "hidden"],
    view_controls={"parallel": ["steps"], "timed": ["steps", "hidden", "timings"]},
    source=[layers.Attention.read, layers.Attention.step, layers.Scan.step, timings.seconds],
)
