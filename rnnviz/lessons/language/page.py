from rnnviz.core.page import Page
from rnnviz.lessons.language import text_features, text_model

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
    source=[text_features.correlations, text_model.dependence, text_model.clamped, text_model.sample],
    idle=lambda settings: ["feature"] * (settings.model == "english"),  # verse has no quotes or brackets
)
