from rnnviz.core.page import Page
from rnnviz.lessons.reservoir import experiment, untrained_echo

PAGE = Page(
    controls=["radius", "hidden", "delay"],
    view_controls={
        "example": ["delay"],
        "capacity": ["radius", "hidden", "input_scale"],
        "echo": ["radius", "hidden", "lr"],
    },
    source=[experiment.Reservoir.states, experiment.fit_readout, experiment.remember, untrained_echo.head_accuracy],
)
