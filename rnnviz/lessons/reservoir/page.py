from rnnviz.core.page import Page, Preset
from rnnviz.lessons.reservoir import experiment, untrained_echo

PROSE = """
If gradients through time are the trouble, do without them. Draw the recurrent weights at random and leave them, and
fit only a linear read-out of the state. This is Jaeger's echo state network (2001). Here it hears noise, and for each
delay a read-out tries to give the input of that many steps ago.

A small spectral radius lets the echoes die too soon. A large one drives tanh into its flat ends, or lets the network's
own activity drown the input. At the default input scale the best radius is near 1. Loud inputs bend tanh, which costs
memory and moves the best radius above 1.

Recall summed over delays is the **memory capacity**, and it never exceeds the number of units: N numbers can hold N
independent inputs and no more. An orthogonal matrix with very faint inputs reaches that bound. A Gaussian one with
ordinary inputs stays well below it, and doubling its size does not double its memory.

Every recurrent network is a reservoir before it is trained. That is why, in the truncation lesson, a window too short
to link any target to its source still beats chance: the head learns to read what the state happens to keep.
A short run of Adam gets far less out of the state than least squares does.
"""

PAGE = Page(
    controls=["radius", "hidden", "delay"],
    view_controls={"capacity": ["radius", "hidden", "input_scale"], "echo": ["radius", "hidden", "lr"]},
    presets=[
        Preset("Untrained", "How far back can random weights remember?"),
        Preset("Small radius", "What does a smaller radius cost?", {"radius": 0.3}),
        Preset("Large radius", "Does a larger one remember for longer?", {"radius": 1.5}),
        Preset("Every radius", "Which radius remembers most?", view="capacity"),
        Preset("Loud inputs", "Does a stronger input last longer?", {"input_scale": 1}, "capacity"),
        Preset("At the bound", "Can 30 units recall 30 inputs?", {"matrix": "orthogonal", "input_scale": 0.001}),
        Preset("Short windows", "Why does too short a window beat chance?", view="echo"),
    ],
    prose=PROSE,
    source=[experiment.Reservoir.states, experiment.fit_readout, experiment.remember, untrained_echo.head_accuracy],
)
