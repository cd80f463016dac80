from rnnviz.core.page import Page

PAGE = Page(
    controls=["steps", "hidden"],
    view_controls={"parallel": ["steps"], "timed": ["steps", "hidden", "timings"]},
    source=[
        "rnnviz.lessons.cost.layers:Attention.read",
        "rnnviz.lessons.cost.layers:Attention.step",
        "rnnviz.lessons.cost.layers:Scan.step",
        "rnnviz.lessons.cost.timings:seconds",
    ],
)
