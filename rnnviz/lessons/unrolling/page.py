from rnnviz.cells import bptt, rnn
from rnnviz.core.page import Page
from rnnviz.lessons.unrolling import experiment

PAGE = Page(
    controls=["steps", "gain", "loss"],
    view_controls={"detach": ["cut", "steps", "loss"], **dict.fromkeys(["unroll", "back", "add", "update"], ("w",))},
    source=[
        rnn.forward,
        rnn.backward,
        bptt.unroll,
        bptt.bptt,
        experiment.forward_and_backward,
        "rnnviz.lessons.unrolling.detaching:gradient_and_memory",
    ],
)
