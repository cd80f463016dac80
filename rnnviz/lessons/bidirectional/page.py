from rnnviz.core.page import Page
from rnnviz.lessons.bidirectional import sentences
from rnnviz.lessons.bidirectional.experiment import word_by_word
from rnnviz.lessons.bidirectional.tagger import Tagger

PAGE = Page(
    controls=["text"],
    view_controls={"training": ["hidden", "retrain"]},
    source=[Tagger.forward, Tagger.influence, word_by_word, sentences.clause],
)
