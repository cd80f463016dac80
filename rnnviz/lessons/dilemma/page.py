from rnnviz.core.page import Page
from rnnviz.lessons.dilemma import experiment

PAGE = Page(
    controls=["w", "noise", "forget_bias"],
    view_controls={"cobweb": ["w", "forget_bias"], "tanh": ["w", "noise", "steps"]},
    source=[experiment.TanhUnit.step, experiment.LstmUnit.step, experiment.trials],
)
