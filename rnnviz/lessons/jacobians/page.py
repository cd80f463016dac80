from rnnviz.core.page import Page, Preset
from rnnviz.lessons.jacobians import experiment
from rnnviz.lessons.jacobians.long_product import LongProduct
from rnnviz.models import matrices

PROSE = """
With many units, each step multiplies the gradient by a matrix, the Jacobian diag(1 − h²)·W. A matrix stretches
some directions and squeezes others. Its **singular values** are those factors, and the largest, written ‖W‖, is the
most that it can stretch anything.

So T steps multiply a gradient by at most ‖W‖ to the power T. Below 1, that proves vanishing. Above 1 it only
permits explosion: the direction that one step stretches need not be the one that the next step does, and a larger
W drives tanh further into its flat ends.

**Eigenvalues** tell where a *linear* network ends up: inside the unit circle, everything fades. They do not tell
what happens first. In the non-normal matrix, four pools of units feed one another in a chain, and a change grows as
it is passed along.

An orthogonal matrix, or its complex cousin the unitary matrix, only turns a vector. That keeps every gradient
whole in a linear network, but tanh takes a little at every step, and a ReLU that is off takes a whole direction.
"""

LINEAR = {"activation": "linear"}
CHAIN = LINEAR | {"matrix": "nonnormal", "gain": 0.9}

PAGE = Page(
    controls=["gain", "matrix", "activation"],
    view_controls={"matrices": ["gain", "activation", "steps"], "gain": ["matrix", "noise"]},
    presets=[
        Preset("Permitted", "‖W‖ is above 1. Does the gradient explode?"),
        Preset("Chaos", "Can a tanh network explode at all?", {"gain": 3, "hidden": 32}),
        Preset("Non-normal", "All eigenvalues are inside. Can anything grow?", CHAIN | {"steps": 100}),
        Preset("Orthogonal", "What does a pure turn do to the gradient?", LINEAR | {"matrix": "orthogonal"}),
        Preset("… with tanh", "Does it still, with tanh in the loop?", {"matrix": "orthogonal"}),
        Preset(
            "… with ReLU",
            "ReLU's slope is exactly 1. Does that help?",
            {"matrix": "orthogonal", "activation": "relu"},
        ),
        Preset("Circle to ellipse", "What does the product do to a circle?", CHAIN, "plane"),
        Preset("Every gain", "Does growth begin where the bound permits it?", view="gain"),
    ],
    prose=PROSE,
    source=[experiment.slopes, experiment.trace_product, matrices.draw, LongProduct.multiply],
)
