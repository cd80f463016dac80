"""The one list of lessons, in teaching order. Each name is an experiment, a figure module, a page and a URL."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Lesson:
    name: str
    label: str
    question: str
    blurb: str
    live: tuple[str, ...] = ()  # sliders that the charts follow during a drag
    typed: tuple[str, ...] = ()  # multiline texts that they follow key by key


CHAPTERS: dict[str, tuple[Lesson, ...]] = {
    "Recurrence": (
        Lesson(
            "recurrence",
            "The loop",
            "What is a hidden state?",
            "One set of weights, used again at every step of a sequence.",
        ),
        Lesson(
            "elman",
            "Prediction",
            "What does prediction alone teach?",
            "Words, nouns and verbs appear in a network that was told of none.",
        ),
        Lesson(
            "unrolling",
            "Unrolling",
            "How does a gradient go back in time?",
            "The loop as a deep network, played forward and then backward.",
        ),
    ),
    "Gradients": (
        Lesson(
            "scalar",
            "One weight",
            "Why do gradients vanish or explode?",
            "One weight, multiplied in once a step. The whole problem fits in a single number.",
            live=("w", "steps"),
        ),
        Lesson(
            "jacobians",
            "Jacobians",
            "What changes when the weight is a matrix?",
            "Eigenvalues, singular values, and a bound that permits more than it promises.",
            live=("gain",),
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
    ),
    "Memory": (
        Lesson(
            "dilemma",
            "The dilemma",
            "Can one unit both remember and learn?",
            "Holding a bit against noise costs the gradient that would teach it.",
            live=("w",),
        ),
        Lesson(
            "gates",
            "Gates",
            "What do an LSTM's gates do?",
            "Train a small LSTM, type a sequence, and watch it store, keep and read a value.",
        ),
        Lesson(
            "memory",
            "The race",
            "Which network learns a long dependency?",
            "A race on tasks whose memory length is known.",
        ),
        Lesson(
            "reservoir",
            "Reservoir",
            "What does an untrained network remember?",
            "Random recurrent weights, and only the read-out fitted.",
            live=("radius", "delay"),
        ),
    ),
    "Real networks": (
        Lesson(
            "language",
            "Language",
            "What does a language model keep track of?",
            "Type anything into a character LSTM, find its units, and switch them off.",
            typed=("text",),
        ),
        Lesson(
            "pitfalls",
            "Pitfalls",
            "Which bug is this?",
            "Four classic bugs, each run broken and then fixed.",
        ),
        Lesson(
            "workbench",
            "Workbench",
            "Why will my network not learn?",
            "Train on your own data, or open your own PyTorch model, and diagnose it.",
        ),
    ),
    "Beyond": (
        Lesson(
            "bidirectional",
            "Both ways",
            "What if the answer comes later?",
            "Reading both ways helps, and rules out streaming.",
        ),
        Lesson(
            "ctc",
            "CTC",
            "How do you learn with no alignment?",
            "Sum over every way of spreading the labels across the frames.",
        ),
        Lesson(
            "seq2seq",
            "Seq2seq",
            "Does a sequence fit in one vector?",
            "An encoder and a decoder, with and without attention.",
        ),
        Lesson(
            "attention",
            "Attention",
            "Why did attention take over?",
            "Work one example by hand, and see that any position is one step from any other.",
            live=("d_k",),
        ),
        Lesson(
            "cost",
            "Cost",
            "What does each design pay?",
            "Serial steps, operations and memory, in training and when generating.",
            live=("steps", "hidden"),
        ),
        Lesson(
            "scan",
            "Scan",
            "Can recurrence train in parallel?",
            "Take tanh out of the loop, and T steps become log₂ T levels.",
        ),
    ),
}
LESSONS = {lesson.name: lesson for chapter in CHAPTERS.values() for lesson in chapter}
STUDY_PAGES = {"exercises": "Exercises", "quiz": "Self-check"}
