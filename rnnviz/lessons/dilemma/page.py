from rnnviz.core.page import Page, Preset
from rnnviz.lessons.dilemma import experiment

PROSE = """
One unit has to keep one bit, the sign of its state, while irrelevant inputs arrive. With w above 1 it has two
resting places, and after each nudge it is pulled back to the nearer one. The flatter the curve there, the harder
the pull.

That pull is the trouble. A state that shrugs off a nudge has forgotten it, and a gradient measures nothing else
than how much a nudge is remembered. Bengio, Simard and Frasconi made this argument in 1994: what stores a bit robustly
also makes the gradient vanish.

The LSTM unit has the same weight and hears the same noise. It hardly pulls back; it keeps the noise out with a
nearly closed input gate, so its slope can stay near 1. That buys time, about 1 / (1 − f) steps for a forget gate f.
With its gates half open, it has the dilemma too.

Here the bit is already in place and the gates are held constant. A real LSTM has to learn to open its input gate for
the bit and close it afterwards, as the lesson on gates shows.
"""

PAGE = Page(
    controls=["w", "noise", "forget_bias"],
    view_controls={"cobweb": ["w", "forget_bias"]},
    presets=[
        Preset("Two resting places", "Where does a small start end up?"),
        Preset("Only one", "Can a weight below 1 store a bit?", {"w": 0.8}),
        Preset("A firm hold", "The bit survives the noise. Does the gradient?", view="noise"),
        Preset("A light hold", "Is a weight just above 1 the way out?", {"w": 1.1}, "noise"),
        Preset("Every weight", "Is there a w that does both?", view="tradeoff"),
        Preset("Gates half open", "Does every LSTM escape the dilemma?", {"forget_bias": 0}, "tradeoff"),
    ],
    prose=PROSE,
    source=[experiment.TanhUnit.step, experiment.LstmUnit.step, experiment.trials],
)
