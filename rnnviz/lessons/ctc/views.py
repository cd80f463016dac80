"""The boards of the CTC lesson."""

from rnnviz.experiments.ctc import Settings, trained
from rnnviz.experiments.ctc_examples import align
from rnnviz.experiments.plan import Plan, at_once
from rnnviz.figures import ctc_collapse, ctc_decoding, ctc_lattice, ctc_training
from rnnviz.figures.board import Board, View

__all__ = ["VIEWS", "Settings"]


def collapse(settings: Settings) -> Plan[Board]:
    return at_once(lambda: ctc_collapse.board(settings.frames))


def lattice(settings: Settings) -> Plan[Board]:
    confidence = settings.confidence
    return at_once(lambda: ctc_lattice.board(align(settings.frames, settings.target, confidence), confidence))


def decoding(settings: Settings) -> Plan[Board]:
    return at_once(lambda: ctc_decoding.board(settings.probs, settings.beam))


def learning(settings: Settings) -> Plan[Board]:
    return trained(settings, "ctc").then(lambda runs: ctc_training.learning_board(settings, runs))


def transducer(settings: Settings) -> Plan[Board]:
    return trained(settings, "transducer").then(lambda runs: ctc_training.transducer_board(settings, runs))


VIEWS = {
    "collapse": View("Collapse", collapse, pinnable=False),
    "lattice": View("Lattice", lattice, pinnable=False),
    "decoding": View("Greedy or beam", decoding, pinnable=False),
    "learning": View("Learning", learning, pinnable=False),
    "transducer": View("RNN-T", transducer, pinnable=False),
}
