import math

from rnnviz.lessons.scan import experiment as scan
from tests.every_lesson import assembled
from tests.lessons.sentences import gap


def scan_tanh(shown):
    tanh = assembled(scan.merging(shown.settings))["tanh"]
    return [gap(tanh.scanned, tanh.stepwise)]


def scan_selective(shown):
    copying = assembled(scan.copying(shown.settings))
    return [4, 48, sum(symbol in "abcd" for symbol in copying.sequence)]


def scan_totals(shown):
    return [shown.settings.steps - 1, math.ceil(math.log2(shown.settings.steps))]


def scan_tree(shown):
    return [*scan_totals(shown), gap(shown.result.scanned, shown.result.stepwise)]


def scan_rwkv(shown):
    return [gap(shown.result.wkv_parallel, shown.result.wkv_recurrent)]


DERIVED = {"tree": scan_tree, "tanh": scan_tanh, "selective": scan_selective, "rwkv": scan_rwkv, "totals": scan_totals}
