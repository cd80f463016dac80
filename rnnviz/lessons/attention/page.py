from rnnviz.core.page import Page
from rnnviz.lessons.attention.experiment import random_scores
from rnnviz.models import attention

PAGE = Page(
    controls=["q", "k", "v"],
    view_controls={
        "scaling": ["d_k"],
        "path": ["target", "forget_bias"],
        "steps": ["target", "source"],
        "lookup": ["word"],
        "variance": ["d_k", "divisor"],
        "softmax": ["d_k", "divisor"],
    },
    source=[attention.attend, attention.softmax, random_scores, "rnnviz.models.transformer:TransformerBlock.forward"],
)
