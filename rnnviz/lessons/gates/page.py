from rnnviz.cells import gru, lstm
from rnnviz.cells.kernels import unroll
from rnnviz.core.page import Page, Preset

PROSE = """
Each row of a heatmap is one unit, and each column one symbol. The forget gate decides how much of the cell state
to keep, the input gate how much of the candidate to add, and the output gate how much of the result to show.
Click a heatmap to put that unit and step in the diagram, and drag the training slider to watch the gates form.

The textbook's LSTM holds a value with its forget gate at exactly 1. A trained one often leaks a little, and tops
the value up through the input gate. R² is measured on fresh sequences, not on yours.

The network trained on 40 symbols at a time and on counts up to 8. Type something longer and see whether it holds.
"""

PAGE = Page(
    controls=["forget_bias", "task", "sequence"],
    presets=[
        Preset("Hold a letter", "Which gate reacts to a new letter?"),
        Preset("A long wait", "Does it last longer than it was trained to?", {"sequence": "c" + "." * 58 + "?"}),
        Preset("Count", "How can a cell count?", {"task": "count"}),
        Preset(
            "Count further",
            "Trained up to 8, can it count to 16?",
            {"task": "count", "sequence": "a" * 16 + "b" * 16},
        ),
        Preset("Brackets", "Where is the depth kept?", {"task": "brackets"}),
        Preset("A closed forget gate", "Can it learn from a bias of −3?", {"forget_bias": -3}, "training"),
        Preset("A GRU", "What does a GRU do without a cell state?", {"cell": "gru"}),
    ],
    prose=PROSE,
    source=[lstm.gates, lstm.forward, lstm.backward, gru.gates, gru.forward, unroll.forward],
)
