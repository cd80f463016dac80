from rnnviz.core.page import Page, Preset
from rnnviz.lessons.elman import experiment, word_tree

PROSE = """
Two experiments from Elman's *Finding Structure in Time* (1990), on a language of 24 words. In both, a simple RNN is
asked only what comes next. Nothing in its input marks a word, a sentence or a part of speech.

**Letters.** The sentences run together with no spaces. Once a word has begun, the rest of it is nearly certain, but
which word comes next is open. So the error jumps at the start of each word and falls within it.

**Words.** A second network reads a word at a time, each as a one-hot vector, so no two words look alike. Average its
hidden state after each word, and cluster the averages: nouns part from verbs, and on most seeds people from animals
and food from things. Words come together because they occur in the same places. Shuffle the order and the classes are
gone, though the peaks between words remain.

Press Play to watch either structure appear. The language is tidy on purpose: no word is both noun and verb.
"""

PAGE = Page(
    controls=["text", "hidden", "order"],
    view_controls={"words": ["hidden", "order"], "training": ["hidden", "order"]},
    presets=[
        Preset("Word starts", "With no spaces, where will the error peak?"),
        Preset("A wrong letter", "Where is the surprise in “plux”?", {"text": "fox gulp plum owl gulp plux"}),
        Preset("Nouns and verbs", "What will the first fork of the tree part?", view="words"),
        Preset("Shuffled", "Do the classes survive a random word order?", {"order": "shuffled"}, "words"),
        Preset("Shuffled letters", "And do the peaks at word starts?", {"order": "shuffled"}),
        Preset("Two units", "Can two units find the words?", {"hidden": 2}),
    ],
    prose=PROSE,
    source=[experiment.surprises, experiment.MeasuredRecipe.measure, word_tree.grown],
)
