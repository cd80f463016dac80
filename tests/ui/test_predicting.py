"""What a lesson's page adds to a lecture."""

from dataclasses import replace

from rnnviz.core.uploads import Upload, Uploads
from rnnviz.serving.scene import Scene
from rnnviz.ui.share import lecture_step


def test_an_added_step_leaves_out_presenter_mode_and_says_if_it_rests_on_a_file():
    scene = replace(Scene.opening("scalar").but(w=0.5, steps=5), present=True)
    assert (lecture_step(scene)["link"], lecture_step(scene)["uploads"]) == ("/scalar?w=0.5&steps=5", False)
    assert lecture_step(replace(scene, uploads=Uploads({"data": Upload("mine.csv", b"1")})))["uploads"]
