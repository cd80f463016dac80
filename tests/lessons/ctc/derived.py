import math

import numpy as np

from rnnviz.lessons.ctc import examples
from rnnviz.lessons.ctc import experiment as ctc
from tests.every_lesson import assembled


def repeats(word):
    return sum(one == other for one, other in zip(word, word[1:], strict=False))


def ctc_collapse(shown):
    """Stars and bars: with r repeats, L letters have C(T + L − r, 2L) alignments over T frames."""
    word, frames = shown.result.transcript, len(examples.read_frames(shown.settings.frames)[0])
    return [30, frames, math.comb(frames + len(word) - repeats(word), 2 * len(word))]


def ctc_transducer(shown):
    streamed = ctc.stream(shown.settings, assembled(ctc.trained(shown.settings, "transducer"))[0][0])
    return [26, [frame + 1 for frame, _ in streamed.written[:1]]]


def ctc_lattice(shown):
    result, (target, _) = shown.result, examples.read_target(shown.settings.target)
    needed, frames = len(target) + repeats(target), len(examples.read_frames(shown.settings.frames)[0])
    return [1, 5, 14, needed, frames, result.alignments, result.target_loss, np.exp(-result.target_loss)]


def ctc_decoding(shown):
    return [-99, 99]


DERIVED = {"collapse": ctc_collapse, "lattice": ctc_lattice, "decoding": ctc_decoding, "transducer": ctc_transducer}
