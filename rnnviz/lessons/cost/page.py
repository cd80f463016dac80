from rnnviz.core.page import Page, Preset
from rnnviz.lessons.cost import layers, timings

PROSE = """
In training the whole sequence is known. An RNN or an LSTM must still take it a token at a time, since each state
waits for the last. A convolution and attention wait for nothing, and a scan for about log₂ T levels. Attention pays
for that with a T × T table, in operations and in memory. Tiled kernels avoid keeping the table, but still compute it.

In generating, every design goes a token at a time. A recurrent one carries a state of fixed size. Attention carries
the key and value of every token so far, the KV cache, so each new token costs more than the last.

These are single bare layers. A real model stacks many, adds an MLP to each, and runs many sequences at once. A stack
of convolutions sees further than three tokens, and Mamba's state is tens of times the size of this scan's.
"""

PAGE = Page(
    controls=["steps", "hidden"],
    view_controls={"timed": ["steps", "hidden", "timings"]},
    presets=[
        Preset("2,048 tokens", "What does attention pay for its one serial step?"),
        Preset("A sentence", "Is attention the dearer on 32 tokens?", {"steps": 32}),
        Preset("A book", "And on 131,072?", {"steps": 131_072}),
        Preset("The KV cache", "What must be kept to generate the next token?", view="generating"),
        Preset("A wide model", "Where is the crossover at d = 4,096?", {"hidden": 4096}, "generating"),
        Preset("Against the clock", "Do the formulas predict the time?", {"timings": "measure"}, "timed"),
        Preset("Three jobs", "Which design suits which job?", view="jobs"),
    ],
    prose=PROSE,
    source=[layers.Attention.read, layers.Attention.step, layers.Scan.step, timings.seconds],
)
