from rnnviz.cells import bptt
from rnnviz.core.page import Page, Preset
from rnnviz.training.bptt import train_windows

PROSE = """
Symbols arrive in an endless stream, and at each step the network must name the one from `lag` steps earlier.
The stream is cut into windows, with one update each. The state carries over an edge; the gradient stops there.

A target teaches the network to store its source only if both lie in one window. A window equal to the lag links
none. The course's handout calls this boundary sharp, but accuracy climbs with the share of linked targets.

A longer window also means more targets in each update, since the number of updates stays the same.
"""

PAGE = Page(
    controls=["window", "lag"],
    presets=[
        Preset("Window 2", "Can a window of 2 learn a lag of 4?", {"window": 2}),
        Preset("Window 4", "Is a window equal to the lag enough?", {"window": 4}),
        Preset("Window 8", "Does twice the lag solve it?"),
        Preset("Window 16", "And four times the lag?", {"window": 16}),
        Preset("Every window", "Does accuracy jump once the window is longer?", view="windows"),
        Preset("Lag 8", "Does twice the lag work at lag 8?", {"window": 16, "lag": 8}),
        Preset(
            "Lag 8, patiently",
            "And with smaller steps, and more of them?",
            {"window": 16, "lag": 8, "lr": 0.003, "updates": 6000},
        ),
    ],
    prose=PROSE,
    source=[bptt.truncated_bptt, bptt.bptt, train_windows],
)
