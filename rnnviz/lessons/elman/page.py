from rnnviz.core.page import Page
from rnnviz.lessons.elman import experiment, word_tree

PAGE = Page(
    controls=["text", "hidden", "order"],
    view_controls={view: ["hidden", "order"] for view in ("words", "training", "places")},
    source=[experiment.surprises, experiment.MeasuredRecipe.measure, word_tree.grown],
)
