"""Every step of every guide can be read: the core path's on three screens, and the others on the projector.

EVERY_SCREEN=1 tries each on every size, in both themes, which takes much longer.
"""

import os

import pytest

from rnnviz.lessons import LESSONS
from rnnviz.serving.stops import CORE
from tests.browser.guides import ALL, LAPTOP, LEGIBILITY, USUAL, faults_on, steps_of, tour


@pytest.mark.parametrize("lesson", LESSONS)
def test_no_label_of_a_guide_is_small_covered_or_cut_off(tab, lesson):
    usual = [screen for screen in USUAL if screen.present or lesson in CORE]
    seen = tour(tab, lesson, steps_of(lesson), ALL if os.environ.get("EVERY_SCREEN") else usual)
    assert [(step, screen.name, faults) for step, screen, faults in seen if faults] == []


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        ("tick.style.fontSize = '9px'", "9.0 px"),
        (
            "tick.setAttribute('transform', document.querySelectorAll('.ytick text')[1].getAttribute('transform'))",
            "overlap",
        ),
        ("tick.setAttribute('x', 4)", "cut off"),
        ("document.querySelector('.board').style.height = '900px'", "below the screen"),
    ],
)
def test_the_check_notices_each_kind_of_fault(new_tab, damage, fault):
    tab = new_tab().open("scalar")
    assert faults_on(tab, LAPTOP) == []
    damaged = f"() => {{ const tick = document.querySelector('.ytick text'); {damage}; return ({LEGIBILITY})(12); }}"
    assert any(fault in each for each in tab.page.evaluate(damaged))
