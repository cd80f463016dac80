from rnnviz.core.page import Page
from rnnviz.lessons.ctc import decoding, transducer
from rnnviz.models import ctc

PAGE = Page(
    controls=["frames"],
    view_controls={
        "lattice": ["frames", "target", "confidence"],
        "decoding": ["probs", "beam"],
        "learning": ["noise", "retrain"],
        "transducer": ["noise", "retrain"],
    },
    source=[
        ctc.collapse, ctc.rows_of, ctc.arriving, ctc.forward_backward, ctc.logit_gradient,
        decoding.beam_search, transducer.forward_backward,
    ],
)  # fmt: skip
