"""What the drawings show, read back from their SVG."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest

from rnnviz.charts.theme import BLUE
from rnnviz.lessons.truncation.map_view import map_picture
from tests.lessons.veiled import shown_board

PAIRS = [(8, 4), (4, 4), (5, 1), (3, 16), (128, 16), (1, 1), (16, 4)]


def numbers(element, *names):
    return [float(element.get(name)) for name in names]


def arrows_in(drawing, name):
    """The x of each arrow's tail and tip. The last arrow of a part is its key."""
    shapes = list(drawing.find(f"*[@data-part='{name}']"))
    heads = [at for at, shape in enumerate(shapes) if shape.tag.endswith("polygon")]
    ends = [(shapes[at - 1].get("d"), shapes[at].get("points")) for at in heads[:-1]]
    return [tuple(float(re.search(r"[\d.]+", each)[0]) for each in pair) for pair in ends]


@pytest.mark.parametrize("version", ["svg", "narrow"])
@pytest.mark.parametrize(("window", "lag"), PAIRS)
def test_an_arrow_is_whole_if_both_its_ends_are_in_one_band(window, lag, version):
    (picture,) = shown_board("truncation", view="sequence", window=window, lag=lag)["panels"]
    drawing = ElementTree.fromstring(picture[version])
    starts = [numbers(band, "x")[0] for band in drawing.findall("{*}rect[@y='0']")]
    whole, cut = (np.searchsorted(starts, arrows_in(drawing, name)) for name in ("whole", "cut"))
    assert all(source == target for source, target in whole) and all(source < target for source, target in cut)
    assert len(whole) / (len(whole) + len(cut)) == pytest.approx(max(0, 1 - lag / window))


def test_each_arrow_joins_two_equal_letters_that_are_the_lag_apart():
    (picture,) = shown_board("truncation", view="sequence", seed=3)["panels"]
    drawing = ElementTree.fromstring(picture["svg"])
    tiles = [(*numbers(each, "y", "x"), each.text) for each in drawing.iterfind(".//{*}text") if each.text in "ABCD"]
    inputs, targets = ({round(x): letter for y, x, letter in tiles if (y < 100) == top} for top in (True, False))
    arrows = arrows_in(drawing, "whole") + arrows_in(drawing, "cut")
    assert len(arrows) == len(targets) == 16 and len(set(inputs.values())) == 4
    for tail, tip in (map(round, arrow) for arrow in arrows):
        assert inputs[tail] == targets[tip] and sum(tail < x <= tip for x in inputs) == 4


@pytest.mark.parametrize(("version", "window_axis"), [("svg", 0), ("narrow", 1)])
def test_each_number_of_the_map_stands_in_line_with_its_window_and_its_lag(version, window_axis):
    windows, lags, accuracy = [3, 5, 7], [2, 4], np.array([[0.31, 0.52, 0.93], [0.24, np.nan, 0.66]])
    drawing = ElementTree.fromstring(getattr(map_picture(windows, lags, accuracy, BLUE, ""), version))
    at = {each.text: numbers(each, "x", "y") for each in drawing.iterfind(".//{*}text")}
    for (row, column), value in np.ndenumerate(accuracy):
        if not np.isnan(value):
            assert at[str(value)][window_axis] == at[str(windows[column])][window_axis]
            assert at[str(value)][1 - window_axis] == at[str(lags[row])][1 - window_axis]
