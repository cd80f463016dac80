"""What has to hold for every lesson's guide.md and explanation.md."""

import html
import json
import re

import pytest

from rnnviz.lectures.guides import explanation_of, guide_of
from rnnviz.lessons import LESSONS, page_of, views_of
from rnnviz.serving.scene import Scene
from tests.every_lesson import board_of, brief, charts_of, step_scenes

each_lesson = pytest.mark.parametrize("lesson", LESSONS)
PRIVATE_WORDS = r"(?i)\b(course|handout|lecture notes|as drawn|answering 0)\b"


def words_of(markup):
    return html.unescape(re.sub(r"<[^>]*>", "", markup))


def quick_board(scene):
    return board_of(scene.lesson, **scene.content.query() | brief(scene.lesson))


def names_in(board):
    """What `static/focus.js` can point at."""
    text = json.dumps(board)
    names = {panel["name"] for panel in board["panels"]}
    names |= {name for parts in re.findall(r'data-part=\\"(.*?)\\"', text) for name in parts.split()}
    for trace in (trace for chart in charts_of(board).values() for trace in chart["data"]):
        words = re.findall("[a-z0-9]+", words_of(trace.get("legendgroup", trace.get("name", ""))).lower())
        names |= {"-".join(words[: count + 1]) for count in range(len(words))}
    return names


@each_lesson
def test_a_guide_has_four_to_eight_steps_whose_links_open_whole(lesson):
    guide = guide_of(lesson)
    assert 4 <= len(guide.steps) <= 8 and guide.introduction and not guide.problems
    for step, scene in zip(guide.steps, step_scenes(lesson), strict=True):
        assert step.lesson == lesson and step.text and not step.problems
        assert Scene.read(lesson, step.query)[1] == []
        assert Scene.linked(lesson, scene.query()) == (scene, []) == Scene.linked(lesson, {"guide": str(scene.guide)})


@each_lesson
def test_each_step_points_at_a_part_of_its_picture(lesson):
    for scene in step_scenes(lesson):
        in_picture, controls = names_in(quick_board(scene)), page_of(lesson).controls_of(scene.view)
        assert in_picture & set(scene.step.focus), scene.step.title
        assert set(scene.step.focus) <= in_picture | set(controls), scene.step.title


@each_lesson
def test_a_bare_link_opens_the_first_step_and_any_other_keeps_the_defaults(lesson):
    defaults = Scene.opening(lesson)
    assert Scene.linked(lesson, {}) == (defaults.at_step(1), [])
    assert Scene.linked(lesson, {"utm_source": "mail"})[0] == defaults.at_step(1)
    assert Scene.linked(lesson, defaults.query()) == (defaults, [])
    assert Scene.linked(lesson, {"seed": "7"})[0] == defaults.but(seed=7)


@each_lesson
def test_no_first_screen_needs_a_course_or_a_private_word(lesson):
    views, specs = views_of(lesson).VIEWS, Scene.opening(lesson).settings.specs()
    words = [LESSONS[lesson].title, guide_of(lesson).introduction, *(view.label + view.task for view in views.values())]
    words += [f"{spec.label} {spec.none} {list(spec.choices.values())}" for spec in specs.values()]
    for scene in [*step_scenes(lesson), *(Scene.read(lesson, {"view": view})[0] for view in views)]:
        words.append(json.dumps({**quick_board(scene), "worked": ""}))
        words += [scene.step.title + scene.step.text + scene.step.afterwards] if scene.step else []
    assert re.findall(PRIVATE_WORDS, " ".join(words)) == []


@each_lesson
def test_a_lesson_has_a_typeset_equation_and_ends_with_a_question(lesson):
    explanation = explanation_of(lesson)
    question, for_instructors = explanation.steps
    assert explanation.introduction and for_instructors.text and not for_instructors.choices
    assert len(question.choices) > 1 and sum(choice.right for choice in question.choices) == 1 and question.afterwards
    assert not [*explanation.problems, *question.problems, *for_instructors.problems]
    assert "<math" in quick_board(step_scenes(lesson)[0])["worked"]


SYLLABUS = {
    "scalar": ["vanishing", "exploding"],
    "flow": ["vanishing", "initialization"],
    "clipping": ["exploding", "NaN", "sum"],
    "truncation": ["truncated BPTT"],
    "gates": ["LSTM", "forget gate"],
    "lstm": ["cell state", "gradient highway"],
}


@pytest.mark.parametrize("lesson", [lesson for lesson in SYLLABUS if lesson in LESSONS])
def test_the_terms_of_the_syllabus_are_on_the_first_screen(lesson):
    scene = Scene.linked(lesson, {})[0]
    sentence = board_of(lesson, **scene.content.query())["sentence"]
    shown = words_of(
        " ".join([LESSONS[lesson].title, scene.step.title, scene.step.text, scene.step.afterwards, sentence])
    )
    assert [term for term in SYLLABUS[lesson] if not re.search(rf"(?i)\b{term}\b", shown)] == []


def test_a_step_withdraws_its_result_once_an_uninvited_setting_changes():
    scene = Scene.linked("scalar", {})[0]
    assert "w" in scene.step.focus and not scene.but(w=2).departs_from_step
    assert scene.but(seed=3).departs_from_step
    assert Scene.linked("scalar", {"guide": "99"})[1] == [
        f"guide must be a step from 1 to {len(step_scenes('scalar'))}, not `99`."
    ]
