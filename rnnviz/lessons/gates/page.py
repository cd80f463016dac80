from rnnviz.cells import gru, lstm
from rnnviz.cells.kernels import unroll
from rnnviz.core.page import Page

PAGE = Page(
    controls=["forget_bias", "task", "sequence"],
    view_controls={
        "unit": ["sequence", "forget_bias", "task", "cell"],
        **{view: ["sequence", "task", "cell"] for view in ("memory", "leak")},
    },
    source=[lstm.gates, lstm.forward, lstm.backward, gru.gates, gru.forward, unroll.forward],
)
