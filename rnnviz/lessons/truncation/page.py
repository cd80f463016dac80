from rnnviz.cells import bptt
from rnnviz.core.page import Page
from rnnviz.training.bptt import train_windows

PAGE = Page(
    controls=["window", "lag", "lr"],
    view_controls={"sequence": ["window", "lag"], "edges": ["window"], "windows": ["lag"], "map": ["lr", "cell"]},
    source=[bptt.truncated_bptt, bptt.bptt, train_windows],
)
