from rnnviz.core.page import Page, Preset
from rnnviz.lessons.pitfalls import carried_state, experiment, padding

PROSE = """
| You see | Measure | It is this bug if |
|---|---|---|
| The loss goes NaN | The gradient norm, before clipping | It climbs by many powers of ten first |
| The loss levels off | The answer's gradient for each input | It dies away towards the start |
| An error at the second window | The size of the graph | It grows with each window |
| Answers depend on the batch | One sequence alone, and then padded | The two final states differ |

**NaN** ends up in the weights, and no later step can take it out. Go back to a saved model, and clip from the first
update. A lower rate also keeps the loss finite, but here it learns much more slowly.

A network that **forgets** can still lower its loss, by using what is recent. Check the window first: it has to be
longer than the lag. Then the cell. The usual advice is to use an LSTM, but here one with PyTorch's default start
forgets just as the RNN does. A positive forget bias helps on most seeds, not all. PyTorch adds two bias vectors, so
set their sum.

A state that is not **detached** drags every earlier window along with it. The error suggests `retain_graph=True`,
which is the wrong cure: by then the optimiser has changed the weights that the old graph needs.

**Padding** is input like any other. The cell goes on stepping through the zeros, and every sequence slides towards
the same state. The loss can even look better, since a padded target is easy. Reading at the true length is right for
a network that reads forwards; one that reads both ways needs packing.

The first two bugs run in rnnviz's compiled loop, and their lines are the same change in PyTorch. The others run in
PyTorch.
"""

PAGE = Page(
    controls=["clip_from", "lr"],
    view_controls={
        "forgetting": ["cause", "lag", "window"],
        "detach": ["windows", "cell"],
        "padding": ["padding", "cell"],
    },
    presets=[
        Preset("Too late", "The loss is NaN. Will clipping bring it back?"),
        Preset("In time", "And if clipping starts at update 5?", {"clip_from": 5}),
        Preset("No gates", "The loss fell. Does the network remember?", view="forgetting"),
        Preset("Forget bias", "Does an LSTM cure it?", {"cause": "bias"}, "forgetting"),
        Preset("Short window", "Can a GRU learn past its window?", {"cause": "window"}, "forgetting"),
        Preset("retain_graph", "What if you do as the error says?", view="detach"),
        Preset("Padding", "Do zeros leave a state alone?", view="padding"),
    ],
    prose=PROSE,
    source=[
        experiment.exploding_recipes,
        experiment.forgetting_recipes,
        experiment.log10_influence,
        carried_state.carry_state,
        padding.broken,
        padding.packed,
        padding.masked,
    ],
)
