"""The boards of the CTC lesson."""

from rnnviz.charts.board import Board, View, drawn_from
from rnnviz.lessons.ctc import collapse_view, decoding_view, lattice_view
from rnnviz.lessons.ctc.examples import align
from rnnviz.lessons.ctc.experiment import Settings, trained
from rnnviz.lessons.ctc.training_views import learning_board, transducer_board


def lattice(settings: Settings) -> Board:
    return lattice_view.board(align(settings.frames, settings.target, settings.confidence), settings.confidence)


TASKS = {
    "lattice": "The task is to find the probability P of a target word. It is the sum over all its alignments: "
    "the strings "
    "of frames that spell it.",
    "decoding": "The task is to find the likeliest word, from the probabilities of the blank (–) and the letters "
    "at each frame.",
    "learning": "An LSTM hears words as noisy tones, and the task is to write their letters. It is never told "
    "when each "
    "letter is said.",
    "transducer": "An RNN transducer hears a word as noisy tones. The task is to write each letter while the sound is "
    "still arriving.",
}
VIEWS = {
    "collapse": View("Frames to a word", drawn_from(lambda s: collapse_view.board(s.frames)), pinnable=False),
    "lattice": View("All alignments", drawn_from(lattice), False, TASKS["lattice"]),
    "decoding": View(
        "Greedy or beam", drawn_from(lambda s: decoding_view.board(s.probs, s.beam)), False, TASKS["decoding"]
    ),
    "learning": View("Learning", drawn_from(learning_board, lambda s: trained(s, "ctc")), False, TASKS["learning"]),
    "transducer": View(
        "RNN-T", drawn_from(transducer_board, lambda s: trained(s, "transducer")), False, TASKS["transducer"]
    ),
}
