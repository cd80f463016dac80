from rnnviz.cells import bptt
from rnnviz.core.page import Page
from rnnviz.lessons.clipping import wall
from rnnviz.training import optimisers

PAGE = Page(
    controls=["clip", "steps", "cell"],
    view_controls={"task": ["clip"], "spike": ["clip"], "vector": ["norm", "clip"], "wall": ["clip", "lr"]},
    source=[bptt.clip, bptt.bptt, wall.error_and_gradient, wall.descend, optimisers.clip_norm],
)
