from rnnviz.core.page import Page, Preset
from rnnviz.lessons.seq2seq.encoder_decoder import EncoderDecoder, Reversal
from rnnviz.lessons.seq2seq.experiment import LONGER

PROSE = """
One LSTM, the encoder, reads a string. A second, the decoder, starts from the encoder's last state and writes the string
backwards, fed each letter that it wrote before. Sutskever, Vinyals and Le translated sentences this way in 2014.

All that the decoder knows has come through that one state, which is no larger for a long string than for a short one.
The letters read last survive best, so the answer starts well and then goes wrong. A larger state helps, but doubling
it does not double the reach. Nor is the limit a hard one: longer training packs more letters into the same numbers.

Attention (Bahdanau, Cho and Bengio, 2014) keeps the encoder's state at every letter, and lets the decoder take a
weighted average of them at each step. Nobody tells it where to look: the alignment is learned from the answers alone.
The weights here come from a dot product, as in Luong, Pham and Manning, 2015.

Attention has limits too. With 8 units it helps only a little, and it does not learn the rule for every length: it
fails soon after the longest string that it was trained on.
The next lesson keeps the attention and drops the LSTMs.
"""

PAGE = Page(
    controls=["text", "hidden"],
    view_controls={"bottleneck": ["hidden", "retrain"]},
    presets=[
        Preset("Four letters", "Does a short word fit in one state?", {"text": "neck"}),
        Preset("Ten letters", "Which end of a long word is lost?"),
        Preset("Longer than in training", "Has attention learned the rule?", {"text": "internationalised"}),
        Preset("Every length", "Where does one state give out?", view="bottleneck"),
        Preset("Twice the state", "Does twice the state hold twice as much?", {"hidden": 64}, "bottleneck"),
        Preset("8 units", "Can attention make up for a tiny state?", {"hidden": 8}, "bottleneck"),
        Preset("16 units, trained longer", "Is the limit in the state alone?", LONGER, "bottleneck"),
    ],
    prose=PROSE,
    source=[EncoderDecoder.forward, EncoderDecoder.decode, EncoderDecoder.write, Reversal.losses],
)
