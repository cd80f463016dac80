from rnnviz.cells import lstm, rnn
from rnnviz.cells.kernels import reach, unroll
from rnnviz.core.page import Page

PAGE = Page(
    controls=["forget_bias", "steps", "loss"],
    view_controls={"verdict": ["forget_bias", "steps"], "factor": ["forget_bias"]},
    source=[rnn.backward, lstm.backward, unroll.step_back, reach.carry_back],
)
