"""The self-check's questions. Each function draws its numbers, computes its answer, and links to a page showing it."""

import math
from collections.abc import Callable
from random import Random
from typing import Any

from rnnviz.core.notation import exact, fixed, readable, value_of
from rnnviz.lessons.recurrence import experiment as recurrence
from rnnviz.lessons.scalar import experiment as scalar
from rnnviz.lessons.seq2seq import experiment as seq2seq
from rnnviz.lessons.truncation.experiment import linked_share
from rnnviz.study.marking import Link, Question

OFF_BY_ONE = "The exponent is off by one. Count the steps between the two states: each gives one factor."


def _tenths(dice: Random, low: int, high: int) -> float:
    return dice.choice([each for each in range(low, high + 1) if each]) / 10


def _weight(dice: Random) -> float:
    return dice.choice([0.25, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.9, 1.1, 1.2, 1.25, 1.5, 2.0])


def _sum(*terms: float) -> str:
    """Such as 0.2 − 0.35."""
    return " + ".join(exact(round(term, 10) + 0.0) for term in terms).replace("+ −", "− ")


def update(dice: Random) -> Question:
    """The last step of a one-unit network in the lesson. Its second layer is the one with a single input."""
    while True:
        query: dict[str, Any] = {"units": 1, "layers": 2, "layer": 2, "seed": dice.randrange(10_000)}
        reading = recurrence.read(recurrence.Settings(**query))
        (w_hh, w_xh, b), step = (each.item() for each in reading.layers[1]), reading.steps[1][-1]
        h, x = value_of(fixed(step.before.item())), value_of(fixed(step.x.item()))
        a = w_hh * h + w_xh * x + b
        # The lesson prints two places, which have to be two digits, and the same from the rounded h and x.
        if w_xh * x and abs(a) > 0.11 and fixed(math.tanh(a)) == fixed(step.h.item()):
            break
    return Question(
        f"One tanh unit has W<sub>hh</sub> = {exact(w_hh)}, W<sub>xh</sub> = {exact(w_xh)} and b = {exact(b)}. "
        f"Its state is {exact(h)}, and it reads x = {exact(x)}. What is its next state?",
        math.tanh(round(a, 10)),
        f"tanh(W<sub>hh</sub>·h + W<sub>xh</sub>·x + b) = tanh({_sum(w_hh * h, w_xh * x, b)}) = tanh({_sum(a)})",
        {a: "That is the sum before tanh.", math.tanh(w_xh * x + b): "That leaves out the previous state."},
        Link("recurrence", query),
    )


def sharing(dice: Random) -> Question:
    inputs, hidden, steps = dice.randint(2, 12), dice.randint(3, 16), dice.randint(5, 50)
    count = hidden * (hidden + inputs + 2)
    return Question(
        f"An RNN of {hidden} units reads {steps} steps of {inputs} inputs each. As in PyTorch, it has two bias "
        "vectors. How many parameters do W<sub>hh</sub>, W<sub>xh</sub> and the biases hold together?",
        count,
        f"{hidden} × {hidden} + {hidden} × {inputs} + 2 × {hidden}, whatever the length",
        {
            count * steps: "Every step uses the same weights, so the length does not count.",
            count - hidden: "That counts one bias vector, and this network has two.",
            count - 2 * hidden: "That leaves out the biases.",
        },
        Link("recurrence", {"view": "parameters", "inputs": inputs, "hidden": hidden}),
    )


def bptt(dice: Random) -> Question:
    w, steps = _weight(dice), dice.randint(3, 5)
    term = w ** (steps - 1)
    return Question(
        f"h<sub>t</sub> = w·h<sub>t−1</sub>, with h<sub>0</sub> = 1 and w = {w:g}. What is ∂h<sub>{steps}</sub>/∂w?",
        steps * term,
        f"each of the {steps} uses of w adds w<sup>{steps - 1}</sup>, so {steps} × {w:g}<sup>{steps - 1}</sup>",
        {term: "That is one step's share. Every step uses w, and the shares add.", steps * term * w: OFF_BY_ONE},
        Link("unrolling", {"view": "sum", "steps": steps, "gain": w}),
    )


def detach(dice: Random) -> Question:
    w, steps = _weight(dice), dice.randint(4, 6)
    cut = dice.randint(1, steps - 2)
    term, kept = w ** (steps - 1), steps - cut
    return Question(
        f"h<sub>t</sub> = w·h<sub>t−1</sub>, with h<sub>0</sub> = 1 and w = {w:g}. The code detaches "
        f"h<sub>{cut}</sub> and goes on. What does autograd give for ∂h<sub>{steps}</sub>/∂w?",
        kept * term,
        f"the state crosses, but only the last {kept} uses of w count: {kept} × {w:g}<sup>{steps - 1}</sup>",
        {
            steps * term: "That is the gradient with no detach.",
            kept * w ** (kept - 1): "Detaching cuts the gradient. It does not reset the state.",
            kept * term * w: OFF_BY_ONE,
        },
        Link("unrolling", {"steps": steps, "cut": cut, "gain": w}),
    )


def jacobian_product(dice: Random) -> Question:
    """A run of the lesson whose states, rounded to two places, still give the lesson's figure."""
    w = _weight(dice)
    while True:
        query: dict[str, Any] = {"w": w, "steps": 3, "activation": "tanh", "noise": 0.5, "seed": dice.randrange(10_000)}
        run = scalar.run(scalar.Settings(**query))
        states = [value_of(fixed(h)) for h in run.state[1:]]
        slopes = [1 - h * h for h in states]
        product = w**3 * math.prod(slopes)
        if readable(product, 4) == readable(run.factor.prod(), 4):
            break
    return Question(
        f"A tanh unit with w = {w:g} passes through h<sub>1</sub>, h<sub>2</sub>, h<sub>3</sub> = "
        f"{', '.join(map(exact, states))}. What is ∂h<sub>3</sub>/∂h<sub>0</sub>?",
        product,
        f"each step gives (1 − h²)·w, so {' × '.join(exact(round(slope, 4)) for slope in slopes)} × {w:g}³",
        {w**3: "That leaves out tanh′ = 1 − h².", product / w: OFF_BY_ONE, product * w: OFF_BY_ONE},
        Link("scalar", query),
    )


def _power(dice: Random, first: int) -> Question:
    w, steps = _weight(dice), dice.randint(4, 20)
    factors = steps - first
    return Question(
        f"h<sub>t</sub> = w·h<sub>t−1</sub> + x<sub>t</sub>, with w = {w:g}. "
        f"What is ∂h<sub>{steps}</sub>/∂h<sub>{first}</sub>?",
        w**factors,
        f"it {'vanishes' if w < 1 else 'explodes'} over {factors} steps, as {w:g}<sup>{factors}</sup>",
        {w ** (factors - 1): OFF_BY_ONE, w ** (factors + 1): OFF_BY_ONE, w * factors: "The factors multiply."},
        Link("scalar", {"w": w, "steps": factors}),  # whose chart and sentence count T factors
    )


def from_first_state(dice: Random) -> Question:
    return _power(dice, 1)


def from_initial_state(dice: Random) -> Question:
    return _power(dice, 0)


def clipped_gradient(dice: Random) -> Question:
    (first, second), scale = dice.choice([(3, 4), (4, 3), (5, 12), (12, 5), (8, 15)]), dice.choice([2, 5, 10, 100])
    first, second, clip = first * scale, second * scale, dice.choice([0.5, 1.0, 2.0, 5.0])
    norm, lr = math.hypot(first, second), dice.choice([0.01, 0.03, 0.1])
    return Question(
        f"The gradient is ({first}, {second}), and its norm is clipped at {clip:g}. SGD then takes a step with a "
        f"learning rate of {lr:g}. How long is that step?",
        lr * clip,
        f"the vector is scaled by {clip:g} / {norm:g}, which keeps its direction, so the step is {lr:g} × {clip:g}",
        {
            lr * math.hypot(clip, clip): "That clips each element by itself, which changes the direction.",
            lr * norm: "The norm is over the limit, so the gradient is shortened first.",
            clip: "That is the clipped gradient's length. The learning rate still multiplies it.",
        },
        Link("clipping", {"clip": clip, "lr": lr}),
    )


def clipped_too_small(dice: Random) -> Question:
    norm, clip = dice.randint(1, 9) / 10 ** dice.randint(3, 6), dice.choice([0.5, 1.0, 2.0, 5.0])
    return Question(
        f"A gradient has vanished to a norm of {readable(norm)}, and clipping is set to {clip:g}. "
        "What is its norm after clipping?",
        norm,
        "it is under the limit, so it is left alone: clipping cures explosion and not vanishing",
        {clip: "Clipping only ever shortens a gradient."},
        Link("clipping", {"clip": clip, "view": "reach"}, same_numbers=False),
    )


def lstm_step(dice: Random) -> Question:
    (f, i, o), g, before = (_tenths(dice, 1, 9) for _ in range(3)), _tenths(dice, -9, 9), _tenths(dice, -25, 25)
    c, swapped = round(f * before + i * g, 10), i * before + f * g
    return Question(
        f"An LSTM unit has cell state {exact(before)}. Its gates are f = {f}, i = {i} and o = {o}, and its candidate "
        f"is g = {exact(g)}. What is its next hidden state h?",
        o * math.tanh(c),
        f"c = f·c + i·g = {_sum(f * before, i * g)} = {_sum(c)}, and then h = o·tanh c",
        {
            c: "That is the cell state. The hidden state is o·tanh c.",
            o * c: "That leaves out the tanh.",
            o * math.tanh(swapped): "The forget gate scales the old state, and the input gate the candidate.",
        },
        Link("gates", same_numbers=False),
    )


def window_and_lag(dice: Random) -> Question:
    window, lag = dice.choice([4, 5, 8, 10, 12, 16]), dice.randint(2, 8)
    linked = max(0, window - lag)
    return Question(
        f"Truncated BPTT uses windows of {window} steps, and each target depends on the input {lag} steps before it. "
        "For what share of the targets can the gradient reach that input?",
        linked_share(window, lag),
        f"a window's first {min(lag, window)} targets have their source before it, which leaves {linked} of {window}",
        {
            1.0: "Targets early in a window have their source in an earlier one.",
            (linked + 1) / window: "Off by one: a window as long as the lag links none.",
        },
        Link("truncation", {"window": window, "lag": lag}),
    )


def path_length(dice: Random) -> Question:
    early, late = dice.randint(2, 40), dice.randint(100, 400)
    return Question(
        f"How many recurrent steps does a gradient cross on its way from token {late} back to token {early}?",
        late - early,
        f"{late} − {early}, where attention needs one",
        {late - early + 1: "That counts the tokens, not the steps between them.", 1: "That is attention's path."},
        Link("attention", {"view": "path", "source": early, "target": late}),
    )


def serial_steps(dice: Random) -> Question:
    steps, batch = dice.randint(5, 90) * 10, dice.choice([8, 16, 32, 64])
    return Question(
        f"One LSTM layer reads a batch of {batch} sequences of {steps} tokens, on as many processors as you like. "
        "How many steps have to run one after another?",
        steps,
        "each state needs the one before, where attention does all the positions at once",
        {steps * batch: "The sequences of a batch run side by side.", 1: "That is attention."},
        Link("cost", {"steps": steps}),
    )


def bottleneck(dice: Random) -> Question:
    steps, hidden = dice.randint(10, 80), dice.choice(seq2seq.SIZES)
    return Question(
        f"An LSTM encoder of {hidden} units reads {steps} words, and hands its whole state to the decoder. "
        "With no attention, how many numbers reach the decoder?",
        2 * hidden,
        f"only the last h and c are handed over, {hidden} numbers each, however long the input",
        {
            hidden: "That is h alone, as a GRU would hand over. An LSTM also has its cell state c.",
            steps * hidden: "That is what attention would let it see.",
            2 * steps * hidden: "Only the last state is handed over, not one for each word.",
        },
        Link("seq2seq", {"hidden": hidden}),
    )


def logit_spread(dice: Random) -> Question:
    size = dice.randint(3, 16) ** 2
    return Question(
        f"A query and a key have d<sub>k</sub> = {size} independent elements, each of mean 0 and variance 1. "
        "By what should q·k be divided to give it variance 1?",
        math.sqrt(size),
        f"q·k has variance {size}, so divide by its square root",
        {size: "That is its variance. Dividing by a number divides the variance by that number squared."},
        Link("attention", {"view": "scaling", "d_k": size}),
    )


TOPICS: dict[str, tuple[Callable[[Random], Question], ...]] = {
    "The update": (update, sharing),
    "BPTT": (bptt, detach),
    "Jacobians": (jacobian_product,),
    "Vanish or explode": (from_first_state, from_initial_state),
    "Clipping": (clipped_gradient, clipped_too_small),
    "LSTM": (lstm_step,),
    "Window and lag": (window_and_lag,),
    "Why attention": (path_length, serial_steps, bottleneck),
    "Scaling": (logit_spread,),
}


def drawn(kind: Callable[[Random], Question], dice: Random) -> Question:
    while not (question := kind(dice)).fair:
        pass
    return question


def nth_question(topic: str | None, seed: int, index: int) -> Question:
    """Goes through the topic's kinds of question in turn, or through all kinds."""
    kinds = TOPICS[topic] if topic else [kind for each in TOPICS.values() for kind in each]
    return drawn(kinds[index % len(kinds)], Random(f"{seed} {index}"))
