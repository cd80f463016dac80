from rnnviz.core.page import Page, Preset
from rnnviz.lessons.attention.experiment import sharpness
from rnnviz.models import attention, transformer

PROSE = """
Each position asks with a query, and is answered by an average of every position's value. A value's weight depends
on how well its key matches the query. In a network Q, K and V are learned projections of the input; here you type
them. A causal mask hides the future, so that a model can be trained to predict it.

A dot product of d_k random terms has variance d_k. Left so, the softmax gives one key nearly all the weight, and a
softmax that is already sure passes almost no gradient. Dividing by √d_k holds the variance at 1.

A recurrent network carries a token through every state in between, and loses a share of the gradient at each.
Attention reads it directly, so distance does not matter. Length still does: before training, the weight is spread
over all the tokens, and an LSTM with its forget gate held open can pass more.

No position waits for another, so a whole sequence trains at once. The next lesson counts what that costs.
"""

PAGE = Page(
    controls=["q", "k", "mask"],
    view_controls={"scaling": ["d_k"], "path": ["target", "source", "forget_bias"]},
    presets=[
        Preset("Four positions", "Which key does query 1 find?"),
        Preset("Causal mask", "What if it may not look ahead?", {"mask": "causal"}),
        Preset("A query of zeros", "What does an empty question get?", {"q": "0 0; 2 0; -2 1; 2 2"}),
        Preset("d_k = 64", "What do long vectors do to the softmax?", view="scaling"),
        Preset("d_k = 1,024", "How much gradient is left unscaled?", {"d_k": 1024}, "scaling"),
        Preset("Tokens 3 and 300", "How much gradient crosses 297 steps?", view="path"),
        Preset("An open forget gate", "Can an LSTM beat attention at this?", {"forget_bias": 5}, "path"),
    ],
    prose=PROSE,
    source=[attention.attend, attention.softmax, sharpness, transformer.TransformerBlock.forward],
)
