from rnnviz.core.page import Page
from rnnviz.lessons.language import text_features

PAGE = Page(
    controls=["text", "model", "feature"],
    view_controls={
        "gates": ["text", "signal"],
        "clamp": ["text", "clamp", "count"],
        "predict": ["text", "model"],
        "next": ["text", "model"],
        "write": ["text", "model", "temperature"],
        "embedding": ["model"],
    },
    source=[
        text_features.correlations,
        "rnnviz.lessons.language.text_model:dependence",
        "rnnviz.lessons.language.text_model:clamped",
        "rnnviz.lessons.language.text_model:sample",
    ],
    idle=lambda settings: ["feature"] * (settings.model == "english"),  # verse has no quotes or brackets
)
