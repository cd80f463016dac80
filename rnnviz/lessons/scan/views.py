"""The boards of the scan lesson."""

from functools import partial

from rnnviz.experiments import scan
from rnnviz.experiments.scan import Settings
from rnnviz.figures import scan_copying, scan_rwkv, scan_tanh, scan_tree
from rnnviz.figures.board import View

__all__ = ["VIEWS", "Settings"]

VIEWS = {
    "tree": View("The tree", lambda s: scan.tree(s).then(scan_tree.board), pinnable=False),
    "tanh": View("Why not tanh?", lambda s: scan.merging(s).then(scan_tanh.board), pinnable=False),
    "selective": View("Mamba", lambda s: scan.copying(s).then(scan_copying.board)),
    "rwkv": View("RWKV", lambda s: scan.average(s).then(partial(scan_rwkv.board, s)), pinnable=False),
}
