from rnnviz.cells import rnn
from rnnviz.core.page import Page
from rnnviz.lessons.recurrence import experiment, shapes

PAGE = Page(
    controls=["sequence", "layers", "units"],
    view_controls={
        "chain": ["sequence"],
        "rule": ["w_hh", "w_xh", "b"],
        "sharing": ["sequence", "units"],
        "parameters": ["hidden", "inputs", "layers"],
        "shapes": ["shape", "sequence"],
        "tensors": ["layers", "directions", "layout"],
    },
    source=[rnn.forward, experiment.run_layer, experiment.read, experiment.parameter_count, shapes.Unaligned],
)
