"""A limit's label is beside its own line, and clear of the curves."""

import numpy as np
import pytest

from rnnviz.charts.limits import LABEL_HEIGHT, gradient_frame
from rnnviz.charts.marks import count_axis, line


@pytest.mark.parametrize("rising", [False, True])
@pytest.mark.parametrize("depth", [5, 9, 20, 50, 70, 140, 340, 450])
def test_no_curve_or_other_line_passes_through_a_label(depth, rising):
    x = np.arange(1001)
    y = np.linspace(0, -depth, 1001)[:: -1 if rising else 1]
    low, high = -1.15 * depth - 5, depth / 16
    layout = gradient_frame(count_axis("", 0, 1000), "", low, high, traces=[line("", x, y, "#000000")])
    assert layout["annotations"]
    for note in layout["annotations"]:
        foot = note["y"] - LABEL_HEIGHT * (high - low) * (note["yanchor"] == "top")
        under = y[:200] if note["xanchor"] == "left" else y[-200:]
        levels = np.array([*under, *(shape["y0"] for shape in layout["shapes"] if shape["y0"] != note["y"])])
        assert not ((foot < levels) & (levels < foot + LABEL_HEIGHT * (high - low))).any(), note["text"]
