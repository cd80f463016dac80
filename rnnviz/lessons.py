"""The one list of lessons, in teaching order. Each name is an experiment, a figure module, a page and a URL."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Lesson:
    name: str
    label: str
    question: str
    blurb: str
    live: tuple[str, ...] = ()  # sliders that the charts follow during a drag


LESSONS = {
    lesson.name: lesson
    for lesson in (
        Lesson(
            "scalar",
            "One weight",
            "Why do gradients vanish or explode?",
            "One weight, multiplied in once a step. The whole problem fits in a single number.",
            live=("w", "steps"),
        ),
        Lesson(
            "flow",
            "Gradient flow",
            "How far back does a gradient reach?",
            "An RNN, a GRU and an LSTM on one chart, and what a forget-gate bias changes.",
            live=("forget_bias", "steps"),
        ),
        Lesson(
            "clipping",
            "Clipping",
            "What does clipping fix?",
            "The same network trained with and without it, and what stays broken afterwards.",
        ),
        Lesson(
            "truncation",
            "Truncation",
            "How long must the window be?",
            "Truncated BPTT cuts the gradient at each window's edge. See which targets lose their source.",
        ),
        Lesson(
            "gates",
            "Gates",
            "What do an LSTM's gates do?",
            "Train a small LSTM, type a sequence, and watch it store, keep and read a value.",
        ),
    )
}
