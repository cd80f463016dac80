"""A lecture as the JSON that the player reads. The server and a published site give it the same."""

from dataclasses import asdict, replace

from rnnviz.charts.board import Json
from rnnviz.core.lecture import Lecture, Step
from rnnviz.core.settings import spelled
from rnnviz.lectures.outline import MOST_PROBLEMS
from rnnviz.lessons import LESSONS, page_of
from rnnviz.serving.scene import Scene
from rnnviz.serving.stops import slider_values


def scene_of(step: Step) -> Scene:
    """What the step's link shows."""
    return Scene.linked(step.lesson, step.query)[0].content


def _idle_at(scene: Scene, name: str) -> list[tuple[str, str]]:
    """The choices of other controls with which this one has no effect."""
    page, settings = page_of(scene.lesson), scene.settings
    choices = ((other, value) for other in page.controls_of(scene.view) for value in settings.specs()[other].choices)
    return [choice for choice in choices if name in page.idle(settings.model_copy(update=dict([choice])))]


def _control(scene: Scene, name: str) -> Json:
    """Every value is spelled as in a link."""
    spec, value = scene.settings.specs()[name], getattr(scene.settings, name)
    control: Json = {"name": name, "label": spec.label, "help": spec.help, "value": spelled(value)}
    control["idleAt"] = _idle_at(scene, name)
    if spec.kind == "choice":
        return control | {"kind": "choice", "choices": list(spec.choices.items())}
    if not (spec.step or spec.stops):
        return control | {"kind": "text", "multiline": spec.multiline}
    stops = [spelled(stop + 0) for stop in sorted({*slider_values(spec), value} - {None})]
    if spec.none:  # at the top end it stands for no limit, as for clipping
        stops.insert(0 if spec.step else len(stops), spelled(None))
    return control | {"kind": "slider", "stops": stops, "none": spec.none}


def _with_its_guide(step: Step, scene: Scene) -> Step:
    """A link to a step of a lesson's guide brings that step's focus, title and words, where the step has none."""
    if not (guide := scene.step):
        return step
    step = replace(step, focus=step.focus or guide.focus, title=step.title or guide.title)
    if step.text or step.afterwards:
        return step
    return replace(step, text=guide.text, afterwards="" if scene.departs_from_step else guide.afterwards)


def _words(step: Step) -> Json:
    return asdict(step) | {"choices": [choice._asdict() for choice in step.choices], "controls": []}


def _experiment(step: Step) -> Json:
    """What is wrong in the link is named, and keeps its default."""
    linked, mistakes = Scene.linked(step.lesson, step.query)
    scene, page = linked.content, page_of(step.lesson)
    shown = [name for name in page.controls_of(scene.view) if name not in page.idle(scene.settings)]
    return _words(_with_its_guide(step, linked)) | {
        "problems": [*(f"Line {step.link_line}: {mistake}" for mistake in mistakes[:MOST_PROBLEMS]), *step.problems],
        "label": LESSONS[step.lesson].label,
        "view": scene.view,
        "query": scene.query(),
        "predict": linked.predict,
        "controls": [_control(scene, name) for name in shown],
    }


def manifest(lecture: Lecture, notes: bool) -> Json:
    """The lecture, with each step's scene and controls. The presenter's notes are in it only if `notes`."""
    steps = [
        (_experiment(step) if step.lesson else _words(step)) | {"notes": step.notes if notes else []}
        for step in lecture.steps
    ]
    return {"title": lecture.title, "introduction": lecture.introduction, "problems": lecture.problems, "steps": steps}
