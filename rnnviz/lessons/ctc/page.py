from rnnviz.core.page import Page, Preset
from rnnviz.lessons.ctc import decoding, transducer
from rnnviz.models import ctc

PROSE = """
A recording has many frames and its transcript few letters, and nobody marks which frame is which letter.
**Connectionist temporal classification** lets the network name a letter or a **blank** at every frame, and counts
every string of frames that collapses to the transcript as right.

There are too many such **alignments** to list, but they share their beginnings. The **lattice** adds them up in one
pass forward. A pass backward gives the share that runs through each node, and training pulls each frame's output
towards that share. A target with too few frames has no alignment, so its loss is infinite.

The likeliest alignment need not spell the likeliest transcript. **Beam search** adds up the alignments of each
prefix, and keeps the best few prefixes. The two differ where the network is unsure.

Here a letter is a low tone and then a high one, held for 4 to 6 frames in all. The network first learns to say
blank everywhere, and then letters rise out of it as **spikes**. A spike is two or three frames wide, and nothing in
the loss says where it has to stand: it is no measure of how long a letter lasted.

CTC's outputs do not depend on each other, and a bidirectional network has to wait for the last frame. The
**RNN transducer**, or RNN-T, reads forward only, and a second LSTM reads the letters written so far. A blank asks for
the next frame, so it writes while input is still arriving, and a double letter needs no blank inside it. Here it
is given three times the updates.
"""

PAGE = Page(
    controls=["frames"],
    view_controls={
        "lattice": ["frames", "target", "confidence"],
        "decoding": ["probs", "beam"],
        "learning": ["noise", "retrain"],
        "transducer": ["noise", "retrain"],
    },
    presets=[
        Preset("book", "What does bb-oo-o-k- spell?"),
        Preset("No blank inside", "And bb-oooo-k-?", {"frames": "bb-oooo-k-"}),
        Preset("Every alignment", "How many strings of 10 frames spell book?", view="lattice"),
        Preset("By hand", "In how many ways do 3 frames spell hi?", {"frames": "h-i", "target": "hi"}, "lattice"),
        Preset("Too few frames", "Can 4 frames spell book?", {"frames": "book"}, "lattice"),
        Preset("Greedy loses", "Does the best path spell the best word?", view="decoding"),
        Preset("Two frames", "Blank wins both. Is nothing likeliest?", {"probs": "0.6 0.4; 0.6 0.4"}, "decoding"),
        Preset("Spikes", "What does the network learn first?", view="learning"),
        Preset("Streaming", "Can it write before the word is over?", view="transducer"),
    ],
    prose=PROSE,
    source=[
        ctc.collapse, ctc.rows_of, ctc.arriving, ctc.forward_backward, ctc.logit_gradient,
        decoding.beam_search, transducer.forward_backward,
    ],
)  # fmt: skip
