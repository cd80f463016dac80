from xml.etree import ElementTree

import numpy as np
import pytest

from rnnviz.charts.drawing import arrow, box, group, sub, svg, text
from rnnviz.charts.marks import picks


def parsed(*parts):
    return ElementTree.fromstring(svg(100, 50, *parts))


@pytest.mark.parametrize("tip", [(90, 20), (10, 20), (50, 0), (80, 45)])
def test_an_arrow_points_along_its_last_stretch(tip):
    start = np.array([50, 20])
    head = parsed(arrow([(0, 0), tuple(start), tip]))[1].get("points")
    point, left, right = np.array([corner.split(",") for corner in head.split()], float)
    heading, stretch = point - (left + right) / 2, tip - start
    assert tuple(point) == tip
    assert heading / np.linalg.norm(heading) == pytest.approx(stretch / np.linalg.norm(stretch), abs=0.02)


def test_a_box_is_placed_by_its_centre():
    outline, label = parsed(box(30, 20, 40, 10, "h"))
    assert [outline.get(side) for side in ("x", "y", "width", "height")] == ["10", "15", "40", "10"]
    assert (label.get("x"), label.text) == ("30", "h")


def test_a_clickable_group_with_a_subscript_is_well_formed():
    (made,) = parsed(group(text(0, 0, sub("h", 3)), at=(1, 2), opacity=0.5, attribute=picks("cut", 3)))
    assert made.attrib == {"transform": "translate(1,2)", "opacity": "0.5", "data-pick": "cut=3"}
    assert "".join(made.itertext()) == "h3\u200b"
