from rnnviz.core.page import Page
from rnnviz.lessons.seq2seq.encoder_decoder import EncoderDecoder, Reversal

PAGE = Page(
    controls=["text", "hidden"],
    view_controls={"bottleneck": ["hidden"], "size": ["hidden"], "training": ["hidden", "retrain"]},
    source=[EncoderDecoder.forward, EncoderDecoder.decode, EncoderDecoder.write, Reversal.losses],
)
