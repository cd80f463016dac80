from rnnviz.core.page import Page

PAGE = Page(
    controls=["text", "hidden"],
    view_controls={"bottleneck": ["hidden"], "size": ["hidden"], "training": ["hidden", "retrain"]},
    source=[
        "rnnviz.lessons.seq2seq.encoder_decoder:EncoderDecoder.forward",
        "rnnviz.lessons.seq2seq.encoder_decoder:EncoderDecoder.decode",
        "rnnviz.lessons.seq2seq.encoder_decoder:EncoderDecoder.write",
        "rnnviz.lessons.seq2seq.encoder_decoder:Reversal.losses",
    ],
)
