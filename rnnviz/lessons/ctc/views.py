"""The boards of the CTC lesson."""

from rnnviz.charts.board import Board, View
from rnnviz.core.plan import Plan, at_once
from rnnviz.lessons.ctc import collapse_view, decoding_view, lattice_view, training_views
from rnnviz.lessons.ctc.examples import align
from rnnviz.lessons.ctc.experiment import Settings, trained

__all__ = ["VIEWS", "Settings"]


def collapse(settings: Settings) -> Plan[Board]:
    return at_once(lambda: collapse_view.board(settings.frames))


def lattice(settings: Settings) -> Plan[Board]:
    confidence = settings.confidence
    return at_once(lambda: lattice_view.board(align(settings.frames, settings.target, confidence), confidence))


def decoding(settings: Settings) -> Plan[Board]:
    return at_once(lambda: decoding_view.board(settings.probs, settings.beam))


def learning(settings: Settings) -> Plan[Board]:
    return trained(settings, "ctc").then(lambda runs: training_views.learning_board(settings, runs))


def transducer(settings: Settings) -> Plan[Board]:
    return trained(settings, "transducer").then(lambda runs: training_views.transducer_board(settings, runs))


VIEWS = {
    "collapse": View("Collapse", collapse, pinnable=False),
    "lattice": View("Lattice", lattice, pinnable=False),
    "decoding": View("Greedy or beam", decoding, pinnable=False),
    "learning": View("Learning", learning, pinnable=False),
    "transducer": View("RNN-T", transducer, pinnable=False),
}
