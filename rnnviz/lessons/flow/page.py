from rnnviz.cells import lstm, rnn
from rnnviz.cells.kernels import reach, unroll
from rnnviz.core.page import Page, Preset

PROSE = """
Each network reads T random inputs, and the loss is the sum of its last hidden state. A straight line on this
scale means that the same share of the gradient is lost at every step.

An RNN's gradient passes through W_hh and tanh at each step. An LSTM's also has a way along the cell state, where
it is only multiplied by the forget gate. As PyTorch draws it, that gate is near 0.5, so an untrained LSTM still
vanishes. A forget bias opens the gate. The dotted line is that way alone; the rest goes through the weights.

The LSTM of 1997 had no forget gate. Its cell state loses no gradient, and can never be cleared.
"""

PAGE = Page(
    controls=["forget_bias", "steps", "loss"],
    presets=[
        Preset("As drawn", "Does an untrained LSTM keep its gradient?", {"forget_bias": None}),
        Preset("Bias 2", "What does a forget bias of 2 change?"),
        Preset("Bias −1", "Can an LSTM do worse than an RNN?", {"forget_bias": -1}),
        Preset("Bias 3, T = 1,000", "Does a bias of 3 last 1,000 steps?", {"forget_bias": 3, "steps": 1000}),
        Preset("20 seeds", "Is any of this luck?", {"seeds": 20}),
        Preset("Loss on all states", "What if every state is in the loss?", {"loss": "all"}),
        Preset("The 1997 cell", "What happens with no forget gate?", {"cell": "lstm1997", "forget_bias": None}),
        Preset("The course's table", "How does the first input fare as T grows?", view="length"),
    ],
    prose=PROSE,
    source=[rnn.backward, lstm.backward, unroll.step_back, reach.carry_back],
)
