from rnnviz.core.page import Page
from rnnviz.lessons.bidirectional import sentences
from rnnviz.lessons.bidirectional.experiment import word_by_word

PAGE = Page(
    controls=["text"],
    view_controls={"training": ["hidden", "retrain"]},
    source=[
        "rnnviz.lessons.bidirectional.tagger:Tagger.forward",
        "rnnviz.lessons.bidirectional.tagger:Tagger.influence",
        word_by_word,
        sentences.clause,
    ],
)
