from rnnviz.cells import bptt, rnn
from rnnviz.core.page import Page, Preset
from rnnviz.lessons.unrolling import detaching, experiment

PROSE = """
Write the loop out once for each step, and it is an ordinary network, T layers deep, whose layers share their weights.
**Backpropagation through time** is ordinary backpropagation on that network. The forward pass keeps every state,
because the backward pass needs them.

W_hh is used T times, so its gradient is a **sum of T parts**. With a loss at every step the total looks healthy even
when the far parts have vanished, because the near ones make up most of it. But only a part that came back
k steps can teach the network about something k steps ago.

**Detaching** keeps a state's numbers and drops its history. Memory then grows with the longest stretch between cuts,
and every part that would have crossed a cut is lost. A small loss in size can still be all of the long-range signal.
Truncated BPTT is this, done at regular intervals.
"""

PAGE = Page(
    controls=["steps", "gain", "loss"],
    view_controls={"detach": ["cut", "steps", "loss"]},
    presets=[
        Preset("Ten layers", "How much gradient reaches the first state?"),
        Preset("Small weights", "And with half the gain?", {"gain": 0.5}),
        Preset("A loss at every step", "Does a loss at every step stop the fading?", {"loss": "all"}),
        Preset("The parts", "How far did most of that gradient travel?", {"loss": "all"}, "sum"),
        Preset("A cut", "What crosses a detach, and what does not?", {"cut": 6}),
        Preset("The trade", "Half the memory, for how much of the gradient?", {"cut": 5, "loss": "all"}, "detach"),
    ],
    prose=PROSE,
    source=[
        rnn.forward,
        rnn.backward,
        bptt.unroll,
        bptt.bptt,
        experiment.forward_and_backward,
        detaching.gradient_and_memory,
    ],
)
