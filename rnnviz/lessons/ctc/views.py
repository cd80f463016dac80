"""The boards of the CTC lesson."""

from rnnviz.charts.board import Board, View, drawn_from
from rnnviz.lessons.ctc import collapse_view, decoding_view, lattice_view
from rnnviz.lessons.ctc.examples import align
from rnnviz.lessons.ctc.experiment import Settings, trained
from rnnviz.lessons.ctc.training_views import learning_board, transducer_board


def lattice(settings: Settings) -> Board:
    return lattice_view.board(align(settings.frames, settings.target, settings.confidence), settings.confidence)


VIEWS = {
    "collapse": View("Collapse", drawn_from(lambda s: collapse_view.board(s.frames)), pinnable=False),
    "lattice": View("Lattice", drawn_from(lattice), pinnable=False),
    "decoding": View("Greedy or beam", drawn_from(lambda s: decoding_view.board(s.probs, s.beam)), pinnable=False),
    "learning": View("Learning", drawn_from(learning_board, lambda s: trained(s, "ctc")), pinnable=False),
    "transducer": View("RNN-T", drawn_from(transducer_board, lambda s: trained(s, "transducer")), pinnable=False),
}
