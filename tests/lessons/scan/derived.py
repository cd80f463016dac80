import math

from rnnviz.lessons.scan import experiment as scan
from tests.every_lesson import assembled
from tests.lessons.sentences import gap


def scan_tanh(shown):
    linear, tanh = assembled(scan.merging(shown.settings)).values()
    return [gap(tanh.two_steps, tanh.one_step), gap(tanh.scanned, tanh.stepwise), gap(linear.scanned, linear.stepwise)]


def scan_selective(shown):
    copying = assembled(scan.copying(shown.settings))
    return [4, 48, sum(symbol in "abcd" for symbol in copying.sequence), *copying.right.values()]


def scan_tree(shown):
    return [math.ceil(math.log2(shown.settings.steps)), gap(shown.result.scanned, shown.result.stepwise)]


def scan_rwkv(shown):
    return [gap(shown.result.wkv_parallel, shown.result.wkv_recurrent)]


DERIVED = {"tree": scan_tree, "tanh": scan_tanh, "selective": scan_selective, "rwkv": scan_rwkv}
