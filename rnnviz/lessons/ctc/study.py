"""The ctc lesson's exercise."""

from rnnviz.core.notation import fixed
from rnnviz.core.plan import at_once
from rnnviz.core.study import Exercise, Link, Outcome
from rnnviz.lessons.ctc.examples import decode

TWO_FRAMES = Link("ctc", {"view": "decoding", "probs": "0.6 0.4; 0.6 0.4"})


def _two_frames() -> Outcome:
    decoded = decode(TWO_FRAMES.query["probs"], width=3)
    best = decoded.ranked[0]
    terms = " + ".join(fixed(p) for _, p in best.likeliest)
    return Outcome(
        len(best.text),
        f"Two blanks are the likeliest alignment, at <b>{fixed(decoded.greedy.probability)}</b>, so greedy "
        f"decoding writes nothing. But {len(best.likeliest)} alignments spell “{best.text}”, and they add up: "
        f"{terms} = <b>{fixed(best.probability)}</b>. “aa” would need a third frame, for a blank between.",
    )


EXERCISES = {
    "blanks": Exercise(
        "Two frames",
        "A CTC network hears two frames. At each it gives the blank 0.6 and the letter “a” 0.4. Which transcript is "
        "the likeliest?",
        ["The empty one", "“a”", "“aa”"],
        TWO_FRAMES,
        lambda: at_once(_two_frames),
    ),
}
