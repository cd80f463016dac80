"""When a lesson's page asks for a prediction, and what it adds to a lecture."""

from dataclasses import replace

from rnnviz.core.uploads import Upload, Uploads
from rnnviz.serving.scene import Scene
from rnnviz.ui.share import lecture_step
from tests.ui.test_pages import message_of, opened


def test_only_show_lifts_the_veil_and_a_new_view_asks_again():
    app = opened("scalar", w="0.5", predict="1")
    asked = message_of(app)["asked"]
    app.select_slider[0].set_value("0.7").run()
    app.button("press-pin").click().run()
    assert (message_of(app)["veil"], message_of(app)["asked"]) == (True, asked)
    app.button("press-next").click().run()
    app.select_slider[0].set_value("0.8").run()
    assert (message_of(app)["veil"], message_of(app)["asked"]) == (False, asked)
    next(each for each in app.get("button_group") if "-view-" in each.key).set_value("chain").run()
    assert message_of(app)["veil"] and message_of(app)["asked"] != asked
    app.button("press-reset").click().run()
    assert message_of(app)["veil"]


def test_an_added_step_leaves_out_presenter_mode_and_says_if_it_rests_on_a_file():
    scene = replace(Scene.opening("scalar").but(w=0.5, steps=5), present=True)
    assert (lecture_step(scene)["link"], lecture_step(scene)["uploads"]) == ("/scalar?w=0.5&steps=5", False)
    assert lecture_step(replace(scene, uploads=Uploads({"data": Upload("mine.csv", b"1")})))["uploads"]
