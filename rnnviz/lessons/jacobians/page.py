from rnnviz.core.page import Page
from rnnviz.lessons.jacobians import experiment
from rnnviz.lessons.jacobians.long_product import LongProduct
from rnnviz.models import matrices

PAGE = Page(
    controls=["gain", "matrix", "activation"],
    view_controls={"matrices": ["gain", "activation", "steps"], "gain": ["matrix", "noise"]},
    source=[experiment.slopes, experiment.trace_product, matrices.draw, LongProduct.multiply],
)
