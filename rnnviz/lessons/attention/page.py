from rnnviz.core.page import Page
from rnnviz.lessons.attention.experiment import sharpness
from rnnviz.models import attention, transformer

PAGE = Page(
    controls=["q", "k", "mask"],
    view_controls={"scaling": ["d_k"], "path": ["target", "source", "forget_bias"]},
    source=[attention.attend, attention.softmax, sharpness, transformer.TransformerBlock.forward],
)
