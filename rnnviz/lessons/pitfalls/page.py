from rnnviz.core.page import Page
from rnnviz.lessons.pitfalls import carried_state, experiment, padding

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
        carried_state.carry_state,
        padding.broken,
        padding.packed,
        padding.masked,
    ],
)
