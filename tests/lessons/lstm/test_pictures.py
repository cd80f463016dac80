"""The numbers and widths that the drawings show."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest

import rnnviz
from rnnviz.core.notation import value_of
from tests.lessons.reading import said
from tests.lessons.veiled import shown_board

SVG = "{http://www.w3.org/2000/svg}"
each_layout = pytest.mark.parametrize("layout", ["svg", "narrow"])


def drawing(layout, name=None, **query):
    root = ElementTree.fromstring(shown_board("lstm", **query)["panels"][0][layout])
    return root.find(f".//*[@data-part='{name}']") if name else root


def labels_of(shapes):
    return [re.sub("\u200b", "", "".join(each.itertext())) for each in shapes.iter(f"{SVG}text")]


@each_layout
def test_the_cells_wires_carry_its_values(layout):
    query = {"forget_gate": 0.9, "input_gate": 0.5, "output_gate": 0.2, "candidate": -0.6, "c_prev": 2}
    wanted = {"ct−1 = 2", "1.8", "−0.3", "ct = 1.5", "0.905", "ht = 0.181", "keeps 90%", "stores 50%", "reads 20%"}
    assert wanted <= set(labels_of(drawing(layout, view="cell", **query)))


@each_layout
def test_the_grus_wires_carry_its_values(layout):
    labels = labels_of(drawing(layout, view="gru", update_gate=0.75, h_prev=0.8, candidate=-0.4))
    assert {"ht−1 = 0.8", "0.6", "−0.1", "ht = 0.5"} <= set(labels)


def test_terms_that_cancel_give_a_plain_zero():
    assert "cell state is 0. " in said("lstm", forget_gate=0.1, c_prev=3, input_gate=0.3, candidate=-1)


@each_layout
@pytest.mark.parametrize("name", ["lstm", "rnn"])
@pytest.mark.parametrize("steps", [1, 7, 8, 100])
def test_each_hop_has_its_factor_and_the_width_is_what_is_left(layout, name, steps):
    query = {"steps": steps, "w": 0.9, "forget_gate": 0.85}
    result, path = vars(rnnviz.run("lstm", **query)), drawing(layout, name, view="highway", **query)
    factors, labels = result[f"{name}_factors"], labels_of(path)
    drawn = [value_of(label[2:]) for label in labels if label.startswith("× ")]
    assert drawn == pytest.approx(factors if steps <= 7 else [*factors[:2], *factors[-3:]], rel=0.05)
    assert steps <= 7 or f"{steps - 5} more hops" in labels
    corners = np.array([each.split(",") for each in path.find(f"{SVG}polygon").get("points").split()], dtype=float)
    widths = np.abs(corners - corners[::-1]).sum(axis=1)[1 : steps + 2]
    assert widths / widths[-1] == pytest.approx(10 ** result[f"log10_{name}_path"], abs=0.003)


def test_the_sentence_says_vanished_only_of_a_path_that_has():
    highway, plain = said("lstm", view="highway", steps=50, forget_gate=0.99).split(". ")
    assert "61%" in highway and "vanishes" not in highway and "vanishes" in plain
    assert said("lstm", view="highway", steps=50, forget_gate=0.5).count("vanishes") == 2
