from rnnviz.core.page import Page
from rnnviz.lessons.scalar import experiment

PAGE = Page(
    controls=["w", "steps", "activation"],
    source=[experiment.unroll, experiment.run],
)
