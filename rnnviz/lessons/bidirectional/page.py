from rnnviz.core.page import Page, Preset
from rnnviz.lessons.bidirectional import sentences
from rnnviz.lessons.bidirectional.experiment import word_by_word
from rnnviz.lessons.bidirectional.tagger import Tagger

PROSE = """
A bat that flies is an animal, and a bat that splinters is a thing. A network that reads left to right has to tag
“bat” before it meets the verb, and no training can help it: the best it can do is to say half and half.

A bidirectional network (Schuster and Paliwal, 1997) adds a second LSTM that reads from right to left, and tags each
word from both states. Every word can then influence every other. Where an earlier word settles the sense, it is no
better than reading forward, and often less sure.

The price is that no output is final until the last word is in. Each new word means running the backward LSTM again,
and may revise what was said before, so it cannot stream. Nor can it generate: asked to predict the next word, it would
learn to copy it from the backward state, and when writing there is no next word to copy.

ELMo (2018) joined a forward and a backward LSTM language model to give each word a vector that depends on its
sentence, and transformers face the same choice: BERT reads both ways and labels text, while GPT reads forward only
and so can write it.
"""

PAGE = Page(
    controls=["text"],
    view_controls={"training": ["hidden", "retrain"]},
    presets=[
        Preset("It splinters", "What is “bat”, before the verb is read?"),
        Preset("It flies", "Which belief changes with the verb?", {"text": "the bat near the old barn flies"}),
        Preset("An earlier clue", "Do two directions still help?", {"text": "the wooden bat near the old barn falls"}),
        Preset("Two bats", "Can one word have two senses at once?", {"text": "a bat flies but a bat splinters"}),
        Preset("Who reads whom", "Which words can influence “bat”?", view="influence"),
        Preset("One word at a time", "When is an output final?", view="stream"),
        Preset("500 new sentences", "Can training make up for reading one way?", view="training"),
    ],
    prose=PROSE,
    source=[Tagger.forward, Tagger.influence, word_by_word, sentences.clause],
)
