from rnnviz.core.page import Page
from rnnviz.lessons.scan import wkv
from rnnviz.models import scans

PAGE = Page(
    controls=["steps"],
    view_controls={
        "tanh": ["steps", "forget_bias"],
        "selective": ["sequence", "retrain"],
        "rwkv": ["decay", "bonus", "steps"],
    },
    source=[
        scans.step_by_step,
        scans.merges,
        scans.levels,
        "rnnviz.models.state_space:StateSpace.forward",
        wkv.weights,
        wkv.recurrent,
    ],
)
