from rnnviz.core.page import Page
from rnnviz.lessons.scalar import experiment

PAGE = Page(
    controls=["w", "steps", "activation"],
    view_controls={"matrix": ["w", "activation"]},
    source=[experiment.unroll, experiment.run, experiment.two_units],
)
