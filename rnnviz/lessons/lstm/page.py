from rnnviz.cells import gru, lstm
from rnnviz.core.page import Page
from rnnviz.lessons.lstm import experiment

PAGE = Page(
    controls=["forget_gate", "input_gate", "output_gate"],
    view_controls={
        "highway": ["forget_gate", "steps", "w"],
        "whole": ["forget_bias", "steps"],
        "gru": ["update_gate", "candidate"],
    },
    source=[lstm.gates, lstm.forward, lstm.backward, gru.forward, experiment.whole_gradient],
)
