"""The boards of the scan lesson."""

from rnnviz.charts.board import View, drawn_from
from rnnviz.lessons.scan import copying_view, experiment, rwkv_view, tanh_view, totals_view, tree_view
from rnnviz.lessons.scan.experiment import Settings

__all__ = ["VIEWS", "Settings"]

TASKS = {
    "tanh": "The task is to compute the states of a plain RNN, which has tanh in its loop, with the same scan.",
    "selective": "The task is to copy four letters in order and skip the dots. In Mamba's selective layer, the "
    "forget gate "
    "depends on the input. In the other layer, it is fixed.",
    "rwkv": "RWKV takes a weighted average of the tokens so far. The task is to compute it in two ways: with a "
    "table of "
    "weights, and with a loop.",
    "totals": "The task is to compute running totals in few rounds. For example, 1, 2, 3 gives 1, 3, 6.",
}
VIEWS = {
    "tree": View("With a gate", lambda s: experiment.tree(s).then(tree_view.board), pinnable=False),
    "tanh": View("With tanh", lambda s: experiment.merging(s).then(tanh_view.board), False, TASKS["tanh"]),
    "selective": View("Mamba", lambda s: experiment.copying(s).then(copying_view.board), task=TASKS["selective"]),
    "rwkv": View("RWKV", drawn_from(rwkv_view.board, experiment.average), False, TASKS["rwkv"]),
    "totals": View("Running totals", lambda s: experiment.totals(s).then(totals_view.board), False, TASKS["totals"]),
}
