from rnnviz.cells import bptt
from rnnviz.core.page import Page, Preset
from rnnviz.lessons.clipping import wall
from rnnviz.training import optimisers

PROSE = """
The network reads T random numbers and must give their sum. Answering 0 scores a mean squared error of T. Both
sides start from the same weights and see the same data; they differ only in clipping.

Now and then the gradient is hundreds of times its usual length. One such step throws the weights far off, the
next gradient is larger still, and the run dies in an overflow. Clipping keeps the direction and caps the length.

It does nothing for a gradient that is too short. The clipped RNN survives, yet stays far from adding all 60
numbers. A threshold that is too high lets the damage through, and one that is too low only slows learning.

**The wall** shows where such a gradient comes from, in a network of one unit and two parameters (Pascanu, Mikolov
and Bengio, 2013). On one side of it the state ends high, on the other low, and 50 steps make the change abrupt. The
least error lies at its foot, so descent heads straight for it.
"""

PAGE = Page(
    controls=["clip", "steps", "cell"],
    view_controls={"wall": ["clip", "lr"]},
    presets=[
        Preset("The course's run", "Does this RNN survive without clipping?"),
        Preset("Too loose", "Is a threshold of 100 enough?", {"clip": 100}),
        Preset("Too tight", "Is a tiny threshold safer still?", {"clip": 0.01}),
        Preset("What stays broken", "Does the clipped RNN hear its first input?", view="reach"),
        Preset("An LSTM", "Does an LSTM need clipping?", {"cell": "lstm"}),
        Preset("The LSTM's reach", "Does the clipped LSTM hear its first input?", {"cell": "lstm"}, "reach"),
        Preset("The wall", "What does gradient descent do at a wall?", view="wall"),
    ],
    prose=PROSE,
    source=[bptt.clip, bptt.bptt, wall.error_and_gradient, wall.descend, optimisers.clip_norm],
)
