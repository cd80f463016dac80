from rnnviz.core.page import Page, Preset
from rnnviz.lessons.scan import wkv
from rnnviz.models import scans
from rnnviz.models.state_space import StateSpace

PROSE = """
If a gate looks only at the input, a step is h ↦ a·h + b, and two such steps make a third. So steps can be merged in
any grouping: in pairs, then fours, then eights. That is an associative scan. It does more work than the loop, in far
fewer rounds. Two steps with tanh make no single step of the same kind, and nor do an LSTM's, whose gates look at the
state. Models that scan put their non-linearity between layers instead.

**Mamba** is such a recurrence, and each input chooses its own step Δ. A short step keeps the state and lets little in.
A long one forgets, and writes. The task is to give back four letters, in order, from among blanks. A time-invariant
layer is a convolution, and must take the same step at a blank as at a letter. On sequences this short it is far from
helpless, since how much a letter has faded still tells of its place. It fails when the letters are bunched.
*Simplified from Gu and Dao (2023):* one layer, with no convolution, gated branch or skip path. The task has 4 letters
in 28 symbols, not 16 in 4,096, and a small MLP reads all four at once. The scan is plain NumPy, not a fused GPU kernel.

**RWKV** is attention without queries: a token's weight depends on its key, and fades with age. So the table can be
filled in parallel, or two running sums can carry it, with no KV cache.
*Simplified from Peng et al. (2023):* one channel, untrained, with no receptance gate, token shift or channel mixing.
"""

PAGE = Page(
    controls=["steps"],
    view_controls={
        "tanh": ["steps", "forget_bias"],
        "selective": ["sequence", "retrain"],
        "rwkv": ["decay", "bonus", "steps"],
    },
    presets=[
        Preset("12 steps", "How many levels do 12 steps need?"),
        Preset("4,096 steps", "And 4,096?", {"steps": 4096}),
        Preset("With tanh", "Why can a plain RNN not do the same?", view="tanh"),
        Preset("Selective copying", "What should a layer do at a blank?", view="selective"),
        Preset("Letters last", "No time to fade: is that easier?", {"sequence": "." * 24 + "cadb"}, "selective"),
        Preset("RWKV", "Can a table of weights be a loop?", view="rwkv"),
    ],
    prose=PROSE,
    source=[scans.step_by_step, scans.merges, scans.levels, StateSpace.forward, wkv.weights, wkv.recurrent],
)
