import json
from urllib.parse import urlencode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rnnviz.lectures.guides import guide_of
from rnnviz.lectures.reading import read_lecture
from rnnviz.lessons import LESSONS
from rnnviz.player.manifest import manifest
from rnnviz.serving.scene import Scene
from tests.every_lesson import ends_of, specs_of

THIRD = guide_of("scalar").steps[2]
SHARED = f"/scalar?{urlencode(THIRD.query)}"


def steps_of(text, notes=True):
    """As the browser gets them."""
    return json.loads(json.dumps(manifest(read_lecture(text), notes), allow_nan=False))["steps"]


def test_a_step_has_its_scene_its_controls_and_notes_only_if_asked():
    text = "## One\n/scalar?view=chain&w=0.512&predict=1\n- [x] a\n<!-- secret -->\n## Words\n<!-- secret -->"
    step, slide = steps_of(text)
    assert (step["query"], step["predict"], step["notes"]) == ({"view": "chain", "w": "0.512"}, True, ["secret"])
    assert step["choices"] == [{"html": "a", "right": True}] and slide["controls"] == []
    assert step["controls"][0]["value"] == "0.512" and "0.512" in step["controls"][0]["stops"]
    assert "secret" not in json.dumps(steps_of(text, notes=False))


@pytest.mark.parametrize(
    ("mistake", "named"),
    [("w=99", "w must be"), ("weight=2", "no setting `weight`"), ("view=chian", "chain"), ("guide=99", "from 1 to")],
)
def test_a_mistake_in_a_link_names_its_line_and_the_rest_of_the_link_holds(mistake, named):
    first, second = steps_of(f"## One\nWords.\n\n/scalar?steps=7&{mistake}\n## Two\n/flow?steps=9")
    (problem,) = first["problems"]
    assert problem.startswith("Line 4:") and named in problem
    assert first["query"] == {"steps": "7"} and not second["problems"]


@pytest.mark.parametrize("extra", ["guide=3", "present=1", "embed=true", "guide=3&present=1&embed=true"])
def test_what_share_adds_to_a_link_changes_nothing(extra):
    assert steps_of(f"## One\n{SHARED}&{extra}#w\nMy words.") == steps_of(f"## One\n{SHARED}#w\nMy words.")


@pytest.mark.parametrize("link", ["/scalar?guide=3", f"{SHARED}&guide=3"])
def test_a_link_to_a_guides_step_brings_what_the_step_lacks(link):
    bare, worded = steps_of(f"##\n{link}\n## Mine\n{link}\nMy words.")
    assert [bare[name] for name in ("title", "text", "afterwards")] == [THIRD.title, THIRD.text, THIRD.afterwards]
    assert bare["focus"] == worded["focus"] == THIRD.focus
    assert [worded[name] for name in ("title", "text", "afterwards")] == ["Mine", "<p>My words.</p>", ""]


def test_a_guides_result_is_not_brought_where_it_may_be_false():
    changed, elsewhere = steps_of(f"## a\n{SHARED}&guide=3&activation=tanh\n## b\n/scalar?view=map&guide=3")
    assert changed["text"] and not changed["afterwards"]
    assert not (elsewhere["text"] or elsewhere["focus"])


@pytest.mark.parametrize("lesson", LESSONS)
def test_no_link_of_a_guide_is_bare_so_each_step_plays_its_own_scene(lesson):
    for number, step in enumerate(guide_of(lesson).steps, 1):
        assert Scene.linked(lesson, step.query) == (Scene.opening(lesson).at_step(number).content, [])


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(st.sampled_from(list(LESSONS)), st.data())
def test_any_link_gives_a_scene_that_opens_with_no_problem(lesson, data):
    specs, odd = specs_of(lesson), ["", "nan", "1e999", "-0", "1,5", "<b>", "²", "9" * 5000]
    names = data.draw(st.lists(st.sampled_from([*specs, "view", "guide", "pin", "pin.seed"]), max_size=2, unique=True))
    query = {name: data.draw(st.sampled_from(odd + (ends_of(specs[name]) if name in specs else []))) for name in names}
    (step,) = steps_of(f"## a\n/{lesson}?{urlencode(query)}")
    assert Scene.linked(lesson, step["query"])[1] == []
    assert all(problem.startswith("Line 2: ") and len(problem) < 400 for problem in step["problems"])
    assert all(each["value"] in each["stops"] for each in step["controls"] if each["kind"] == "slider")
