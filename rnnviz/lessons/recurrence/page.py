from rnnviz.cells import rnn
from rnnviz.core.page import Page, Preset
from rnnviz.lessons.recurrence import experiment, shapes

PROSE = """
A recurrent network reads one symbol at a time, and keeps a short list of numbers between symbols: the **hidden
state**. Each step mixes the new symbol into the old state, and tanh squeezes the result to between −1 and 1.
Nothing else is passed on, so whatever the network knows of the past is in those numbers.

A letter is not a number, so it first picks its row of a table, the **embedding**. That gives the same result as
multiplying the table by a one-hot vector. In a real network the table is learned along with the other weights.

The **same weights** serve every step. That is why one network can read a sequence of any length, and why its size
does not depend on that length. **Layers** stack: each has its own weights and state, and reads the states below it.

The **five shapes** differ only in where inputs go in and answers come out. Here one cell both reads and writes in
the unaligned shape; a translator usually has an encoder and a decoder with separate weights.
"""

PAGE = Page(
    controls=["sequence", "layers", "units"],
    view_controls={
        "parameters": ["hidden", "inputs", "layers"],
        "shapes": ["shape", "sequence"],
        "tensors": ["layers", "directions", "layout"],
    },
    presets=[
        Preset("hello", "What is left of a word after its last letter?"),
        Preset("The same letter twice", "Does the same letter give the same state?", {"sequence": "all"}),
        Preset("Three layers", "What does the second layer read?", {"layers": 3, "layer": 2}),
        Preset("Any length", "Does a longer sequence need more weights?", view="parameters"),
        Preset("Many to one", "Can a state count the vowels in a word?", view="shapes"),
        Preset("Unaligned", "What if the answer has another length?", {"shape": "unaligned"}, "shapes"),
        Preset("Language model", "What are a language model's targets?", {"shape": "language"}, "shapes"),
        Preset("out and h_n", "With two layers, what shape is h_n?", {"layers": 2}, "tensors"),
        Preset(
            "Both ways",
            "Is the last row of out the final state?",
            {"layers": 2, "directions": "two", "layout": "batch_first"},
            "tensors",
        ),
    ],
    prose=PROSE,
    source=[rnn.forward, experiment.run_layer, experiment.read, experiment.parameter_count, shapes.Unaligned],
)
