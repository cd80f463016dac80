"""The boards of the scan lesson."""

from functools import partial

from rnnviz.charts.board import View
from rnnviz.lessons.scan import copying_view, experiment, rwkv_view, tanh_view, tree_view
from rnnviz.lessons.scan.experiment import Settings

__all__ = ["VIEWS", "Settings"]

VIEWS = {
    "tree": View("The tree", lambda s: experiment.tree(s).then(tree_view.board), pinnable=False),
    "tanh": View("Why not tanh?", lambda s: experiment.merging(s).then(tanh_view.board), pinnable=False),
    "selective": View("Mamba", lambda s: experiment.copying(s).then(copying_view.board)),
    "rwkv": View("RWKV", lambda s: experiment.average(s).then(partial(rwkv_view.board, s)), pinnable=False),
}
