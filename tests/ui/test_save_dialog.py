"""What Save offers on each view."""

import pytest
from streamlit.testing.v1 import AppTest

from rnnviz import export
from rnnviz.lessons import views_of
from tests.every_lesson import VIEWS

SCRIPTED = {("scalar", "distance"), ("flow", "reach"), ("clipping", "training"), ("truncation", "training")}


def save_dialog(lesson, view):
    from types import SimpleNamespace

    from rnnviz.ui import share
    from tests.every_lesson import scene_of

    share.save_dialog(SimpleNamespace(scene=scene_of(lesson, view=view), board=lambda: None))


@pytest.mark.parametrize(
    ("lesson", "view"), [each for each in VIEWS if export.has_script(each[0]) or each[0] == "gates"]
)
def test_a_view_offers_its_own_script_or_none(lesson, view):
    app = AppTest.from_function(save_dialog, args=(lesson, view), default_timeout=120).run()
    assert not app.exception
    assert len(app.button) == ((lesson, view) in SCRIPTED)
    if export.has_script(lesson) and (lesson, view) not in SCRIPTED:
        label = views_of(lesson).VIEWS[dict(SCRIPTED)[lesson]].label
        assert any(label in caption.value for caption in app.caption)
