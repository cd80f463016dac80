from rnnviz.core.page import Page, Preset
from rnnviz.lessons.language import text_features, text_model

PROSE = """
Two LSTMs of 256 units were trained to predict the next character, one on Python's standard library and one on
Shakespeare. Neither was told what a bracket or a line is. Whatever a unit keeps track of, it keeps because that
helped to predict.

To find such a unit, mark a feature on a text and rank all the units by how well their cell state follows it. Here one
unit follows brackets closely, and none follows quotes nearly as well. Tidy units are the exception, and the best of
256 is above 0 even in a network that has learned nothing, so that one is shown too.

A correlation does not show that the network uses a unit. An intervention does: switch the unit off, and compare the
damage with that from units picked at random.

Surprise is −log₂ of the probability that the model gave to a character, and its mean is the training loss. The
gradient of a prediction with respect to each earlier character shows what a small change there would do to it. To
write, the model draws a character from its own prediction and reads that next. Cold, it repeats itself. Hot, it
draws characters that it thinks unlikely, and has to go on from them.
"""
COMMENTED = "total = 0  # nothing so far\nfor word in words:\n    # Count each one once.\n    total += len(word)"

PAGE = Page(
    controls=["text", "model", "feature", "pattern"],
    view_controls={
        "gates": ["text", "signal", "unit"],
        "clamp": ["text", "clamp", "count"],
        "next": ["text", "model"],
        "write": ["text", "model", "temperature"],
    },
    presets=[
        Preset("Brackets", "Does one unit know when a bracket is open?"),
        Preset("Quotes", "Is there as good a unit for quotes?", {"feature": "quotes"}),
        Preset("Comments", "Can a pattern find a comment unit?", {"pattern": "#.*", "text": COMMENTED}),
        Preset("A line of verse", "Does a unit count along the line?", {"model": "english", "feature": "line"}),
        Preset("Its forget gate", "When does the bracket unit forget?", view="gates"),
        Preset("Silence it", "Can one unit in 256 be missed?", view="clamp"),
        Preset("Forget everything", "What is left with f = 0?", {"clamp": "f0", "count": 256}, "clamp"),
        Preset("Forget nothing", "Is f = 1 any better?", {"clamp": "f1", "count": 256}, "clamp"),
        Preset("What comes next", "How far back does a prediction look?", view="next"),
        Preset("Cold", "What if it takes the likeliest?", {"model": "english", "temperature": 0.05}, "write"),
        Preset("Hot", "What if it takes chances?", {"model": "english", "temperature": 1.6}, "write"),
    ],
    prose=PROSE,
    source=[text_features.correlations, text_model.dependence, text_model.clamped, text_model.sample],
    idle=lambda settings: ["feature"] * (settings.model == "english"),  # verse has no quotes or brackets
)
