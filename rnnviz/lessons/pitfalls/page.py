from rnnviz.core.page import Page
from rnnviz.lessons.pitfalls import experiment

PAGE = Page(
    controls=["clip_from", "lr"],
    view_controls={
        "late": ["clip_from"],
        "forgetting": ["cause", "lag", "window"],
        "detach": ["windows", "cell"],
        "padding": ["padding", "cell"],
    },
    source=[
        experiment.exploding_recipes,
        experiment.forgetting_recipes,
        experiment.log10_influence,
        "rnnviz.lessons.pitfalls.carried_state:carry_state",
        "rnnviz.lessons.pitfalls.padding:broken",
        "rnnviz.lessons.pitfalls.padding:packed",
        "rnnviz.lessons.pitfalls.padding:masked",
    ],
)
