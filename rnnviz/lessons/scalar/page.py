from rnnviz.core.page import Page, Preset
from rnnviz.lessons.scalar import experiment

PROSE = """
The gradient that reaches a state k steps back is a product of k factors, one for each step in between. Factors
below 1 shrink it geometrically and factors above 1 grow it, so only a knife edge keeps it steady.

With tanh, each factor is w·(1 − h²). A large weight drives the state towards ±1, where 1 − h² is nearly 0, so
it makes the gradient vanish, not explode. Without input noise the state stays at 0 and never saturates.

In a network, w becomes the matrix W_hh (also written W_h), and a step's factor is diag(1 − h²)·W_hh. The lecture
notes print that matrix transposed.
"""

PAGE = Page(
    controls=["w", "steps", "activation"],
    presets=[
        Preset("w = 0.9", "What is left after 50 steps at w = 0.9?"),
        Preset("w = 0.5", "And at w = 0.5?", {"w": 0.5}),
        Preset("w = 1", "Which w keeps the gradient steady?", {"w": 1}),
        Preset("w = 1.1", "How large does it get at w = 1.1?", {"w": 1.1}),
        Preset("w = 2", "And at w = 2?", {"w": 2}),
        Preset("tanh, w = 0.9", "What does tanh change at w = 0.9?", {"activation": "tanh"}),
        Preset("tanh, w = 1.1", "With tanh, does w = 1.1 still grow?", {"activation": "tanh", "w": 1.1, "skip": 50}),
        Preset("tanh, w = 2", "With tanh, does w = 2 explode?", {"activation": "tanh", "w": 2, "skip": 100}),
        Preset("Exam: 0.5⁵", "What is the gradient for w = 0.5, T = 5?", {"w": 0.5, "steps": 5}),
        Preset("Exam: 1⁵", "And for w = 1, T = 5?", {"w": 1, "steps": 5}),
        Preset("Exam: 1.5⁵", "And for w = 1.5, T = 5?", {"w": 1.5, "steps": 5}),
        Preset("Exam: 1.5²⁰", "And for w = 1.5, T = 20?", {"w": 1.5, "steps": 20}),
        Preset("Past float64", "Can any float hold 0.4¹⁰⁰⁰?", {"w": 0.4, "steps": 1000}),
    ],
    prose=PROSE,
    source=[experiment.unroll, experiment.run],
)
