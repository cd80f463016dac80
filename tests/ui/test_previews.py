from rnnviz.ui.previews import addresses
from tests.every_lesson import scene_of


def test_a_preview_drops_the_choices_that_its_control_lets_go_of():
    address = addresses(scene_of("language", view="next", position=3), ["text"])["typed"]["text"]
    assert address.endswith("?view=next")
