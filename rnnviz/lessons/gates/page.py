from rnnviz.cells import gru, lstm
from rnnviz.cells.kernels import unroll
from rnnviz.core.page import Page

PAGE = Page(
    controls=["forget_bias", "task", "sequence"],
    view_controls={view: ["sequence", "task", "cell"] for view in ("unit", "memory", "leak")},
    source=[lstm.gates, lstm.forward, lstm.backward, gru.gates, gru.forward, unroll.forward],
)
