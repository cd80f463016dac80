"""Exercises on the later lessons, where the obvious prediction is wrong."""

from typing import Any

import numpy as np

from rnnviz.core.notation import fixed, percent, readable
from rnnviz.core.plan import Plan, at_once, together
from rnnviz.lessons.ctc.examples import decode
from rnnviz.study.marking import Link
from rnnviz.study.prediction import Exercise, Outcome, bold, result_of

NON_NORMAL = Link("jacobians", {"matrix": "nonnormal", "activation": "linear", "gain": 0.9, "steps": 100})
GATED_RACE = Link("memory", {"entrants": "gated"})
LOUD = Link("reservoir", {"input_scale": 1})
TWO_FRAMES = Link("ctc", {"view": "decoding", "probs": "0.6 0.4; 0.6 0.4"})


def _non_normal() -> Plan[Outcome]:
    def explain(result: Any) -> Outcome:
        largest = result.log10_singular_values[:, 0]
        return Outcome(
            0 if largest.max() <= 0 else 1 if largest[-1] < 0 else 2,
            f"It grows to {bold(largest.max(), 2)} by step <b>{largest.argmax()}</b>, and is down to "
            f"{bold(largest[-1], 2)} by step {len(largest) - 1}. Eigenvalues say only what happens in the end. "
            "Until then, one direction can feed the next.",
        )

    return result_of(NON_NORMAL.lesson, **NON_NORMAL.query).then(explain)


def _gated_race() -> Plan[Outcome]:
    def explain(result: Any) -> Outcome:
        solved = dict(zip(result.entrants, np.isfinite(result.solved_at), strict=True))
        told = {name: f"<b>{runs.sum()} of {len(runs)}</b>" for name, runs in solved.items()}
        return Outcome(
            0 if solved["lstm"].mean() > 0.5 else 1 if solved["biased"].mean() > 0.5 else 2,
            f"The default LSTM solves it on {told['lstm']} seeds and the GRU on {told['gru']}. With a forget bias of 3 "
            f"the LSTM does on {told['biased']}. A gate can learn to open only if some gradient already gets through.",
        )

    return result_of(GATED_RACE.lesson, **GATED_RACE.query).then(explain)


def _loud_input() -> Plan[Outcome]:
    def explain(results: dict[str, Any]) -> Outcome:
        quiet, loud = (float(np.median(each.capacity)) for each in results.values())
        return Outcome(
            0 if loud > 1.2 * quiet else 1 if loud > 0.8 * quiet else 2,
            f"Capacity is <b>{readable(loud)}</b> inputs, against {readable(quiet)} for the pinned quiet input. The "
            "read-out can scale a faint echo up. It cannot undo tanh, which a loud input drives into its flat ends.",
        )

    return together({"quiet": result_of(LOUD.lesson), "loud": result_of(LOUD.lesson, **LOUD.query)}).then(explain)


def _two_frames() -> Plan[Outcome]:
    def explain() -> Outcome:
        decoded = decode(TWO_FRAMES.query["probs"], width=3)
        best = decoded.ranked[0]
        terms = " + ".join(fixed(p) for _, p in best.likeliest)
        return Outcome(
            len(best.text),
            f"Two blanks are the likeliest alignment, at <b>{fixed(decoded.greedy.probability)}</b>, so greedy "
            f"decoding writes nothing. But {len(best.likeliest)} alignments spell “{best.text}”, and they add up: "
            f"{terms} = <b>{fixed(best.probability)}</b>. “aa” would need a third frame, for a blank between.",
        )

    return at_once(explain)


def _longer_strings() -> Plan[Outcome]:
    def explain(result: Any) -> Outcome:
        right = dict(zip(result.lengths, np.median(result.exact[1], axis=0), strict=True))
        return Outcome(
            0 if right[16] > 0.75 else 1 if right[16] > 0.25 else 2,
            f"With attention it gets <b>{percent(right[12])}</b> of the strings of 12 letters right, and "
            f"<b>{percent(right[16])}</b> of 16. Attention removes the bottleneck, but the model still has to work out "
            "where to look, and it learned that for 12 places.",
        )

    return result_of("seq2seq").then(explain)


FURTHER = {
    "eigenvalues": Exercise(
        "Eigenvalues",
        "A linear network's W has every eigenvalue inside the unit circle, the largest at 0.9. Its eigenvectors are "
        "far from perpendicular. What can a gradient do over 100 steps?",
        ["Only shrink", "Grow for a while", "Grow without end"],
        NON_NORMAL,
        _non_normal,
    ),
    "race": Exercise(
        "The race",
        "A GRU, a default LSTM and two LSTMs with a raised forget bias get 600 updates to learn to name the first of "
        "20 symbols. Which LSTMs manage it?",
        ["All of them", "Only those whose forget gate starts open", "None"],
        GATED_RACE,
        _gated_race,
    ),
    "loud": Exercise(
        "A loud input",
        "Make the input to an untrained tanh network ten times as loud. How many past inputs can be read from it now?",
        ["More", "About as many", "Fewer"],
        Link(LOUD.lesson, {**LOUD.query, "pin": 1}),  # over the quiet default
        _loud_input,
    ),
    "blanks": Exercise(
        "Two frames",
        "A CTC network hears two frames. At each it gives the blank 0.6 and the letter “a” 0.4. Which transcript is "
        "the likeliest?",
        ["The empty one", "“a”", "“aa”"],
        TWO_FRAMES,
        _two_frames,
    ),
    "longer": Exercise(
        "Longer strings",
        "An encoder and decoder with attention learn to reverse up to 12 letters. How many strings of 16 come out "
        "wholly right?",
        ["Nearly all", "About half", "Hardly any"],
        Link("seq2seq", {"view": "bottleneck"}),
        _longer_strings,
    ),
}
