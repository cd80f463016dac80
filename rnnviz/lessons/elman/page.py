from rnnviz.core.page import Page
from rnnviz.lessons.elman import experiment, word_tree

PAGE = Page(
    controls=["text", "hidden", "order"],
    view_controls={"words": ["hidden", "order"], "training": ["hidden", "order"]},
    source=[experiment.surprises, experiment.MeasuredRecipe.measure, word_tree.grown],
)
