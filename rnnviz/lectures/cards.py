"""A guide's step, a question and a fold as HTML. `static/prose.js` makes their terms and choices work."""

from rnnviz.charts.equations import folded
from rnnviz.core.lecture import Lecture, Step


def step_card(step: Step, number: int, count: int, changed: bool = False) -> str:
    """The text that tells the result is left out once it may no longer be true."""
    heading = f"<h2><span>Step {number} of {count}</span> {step.title}</h2>"
    result = "<p><i>You have changed other settings. Reset restores this step.</i></p>" if changed else step.afterwards
    return f'<div class="card">{heading}{step.text} {result}</div>'


def task_card(html: str) -> str:
    return f'<div class="card">{html}</div>'


def question_card(step: Step) -> str:
    """The explanation opens once a choice is made."""
    choices = "".join(
        f'<button type="button" data-right="{choice.right:d}">{choice.html}</button>' for choice in step.choices
    )
    answer = f'<div class="verdict" role="status"></div><div class="answer" hidden>{step.afterwards}</div>'
    return f'<div class="question"><h2>{step.title}</h2>{step.text}<div class="choices">{choices}</div>{answer}</div>'


def fold(step: Step) -> str:
    return folded(step.title, step.text + step.afterwards)


def ending(explanation: Lecture) -> str:
    """A lesson's closing question, and its fold for instructors."""
    return "".join(question_card(step) if step.choices else fold(step) for step in explanation.steps)
