"""The boards of the scan lesson."""

from rnnviz.charts.board import View, drawn_from
from rnnviz.lessons.scan import copying_view, experiment, rwkv_view, tanh_view, tree_view
from rnnviz.lessons.scan.experiment import Settings

__all__ = ["VIEWS", "Settings"]

VIEWS = {
    "tree": View("The tree", lambda s: experiment.tree(s).then(tree_view.board), pinnable=False),
    "tanh": View("Why not tanh?", lambda s: experiment.merging(s).then(tanh_view.board), pinnable=False),
    "selective": View("Mamba", lambda s: experiment.copying(s).then(copying_view.board)),
    "rwkv": View("RWKV", drawn_from(rwkv_view.board, experiment.average), pinnable=False),
}
