"""The lectures that come with rnnviz. Each claim is worked out for the scene that its step shows, over several seeds.

A claim is listed under its step's title. Where the step has choices, it returns the right one.
"""

import html
import re

import numpy as np
import pytest
import torch

from rnnviz.lectures.files import SHIPPED, read_lecture_file
from rnnviz.lessons import GOALS, page_of
from rnnviz.lessons.attention.experiment import random_scores
from rnnviz.lessons.flow.wording import verdict
from rnnviz.lessons.scalar.experiment import two_units
from rnnviz.lessons.truncation.experiment import final_accuracy, linked_share
from rnnviz.lessons.unrolling.one_unit import INPUTS, START, TARGET, example
from rnnviz.player.manifest import manifest, scene_of
from tests.every_lesson import board_of, brief, charts_of
from tests.lectures.test_guides import names_in
from tests.lessons.reading import result_of
from tests.seeds import assert_usually

LECTURES = {name: read_lecture_file(path) for name, path in SHIPPED.items()}
STEPS = {step.title: step for step in LECTURES["75-minutes"].steps}
CLAIMS = {}
each_lecture = pytest.mark.parametrize("name", LECTURES)


def words_of(markup):
    return html.unescape(re.sub(r"<[^>]*>", "", markup))


class Shown:
    """What a step shows, also after the changes that its notes ask for."""

    def __init__(self, step):
        self.step, self.scene = step, scene_of(step)
        self.settings = self.scene.settings

    def result(self, **changes):
        return result_of(self.step.lesson, **self.settings.changed() | changes)

    def board(self, **changes):
        return board_of(self.step.lesson, **self.scene.query() | changes)

    def nearest(self, value):
        """The choice whose number is nearest, which has to be within a tenth."""
        texts = [choice.html for choice in self.step.choices if re.search(r"\d", choice.html)]
        numbers = {float(re.search(r"[\d.]+", text)[0]) / (100 if "%" in text else 1): text for text in texts}
        best = min(numbers, key=lambda number: abs(number - value))
        assert best == pytest.approx(value, rel=0.1)
        return numbers[best]


def claim(*titles):
    return lambda check: CLAIMS.update(dict.fromkeys(titles, check))


@claim("An RNN reads one letter at a time")
def _(shown):
    longer = shown.result(sequence=shown.settings.sequence + "x", updates=1).hidden
    np.testing.assert_array_equal(longer[:, :-1], shown.result(updates=1).hidden)


@claim("The same letter twice")
def _(shown):
    assert shown.settings.sequence[1] == shown.settings.sequence[2]
    assert_usually(lambda seed: "differ by" in shown.board(seed=seed)["sentence"])
    return "No, they are different"


@claim("A longer text needs no more parameters")
def _(shown):
    short, long, wide = (
        shown.board(**each)["panels"][0]["records"][1] for each in ({"sequence": "hello"}, {}, {"units": 2})
    )
    assert long[0] == 2 * short[0] and long[1] == short[1] != wide[1]


@claim("Send the gradient back")
def _(shown):
    first, _, last = map(abs, example(shown.settings.w).gradient.values())
    assert 0 < first < last and next(iter(example(0).gradient.values())) == 0


@claim("One weight is used three times", "BPTT adds the parts")
def _(shown):
    for value in (0.8, -1.3):
        w, h = torch.tensor(value, dtype=torch.float64, requires_grad=True), START
        for x in INPUTS:
            h = torch.tanh(w * h + x)
        ((h - TARGET) ** 2 / 2).backward()
        parts = example(value).parts.values()
        assert len(parts) == 3 and sum(parts) == pytest.approx(w.grad.item())
    return None if shown else "Add them"


@claim("How much arrives after five steps?", "A weight above 1")
def _(shown):
    arrives = 10 ** shown.result().log10_gradient[-1]
    assert arrives == pytest.approx(shown.settings.w**shown.settings.steps)
    return shown.nearest(arrives)


@claim("A large weight, with tanh")
def _(shown):
    def vanishes(seed):
        result = shown.result(seed=seed)
        return result.log10_gradient[-1] < -7 and abs(result.state[-1]) > 0.9 and np.median(result.factor) < 1

    assert vanishes(shown.settings.seed) and shown.result(activation="linear").log10_gradient[-1] > 7
    assert_usually(vanishes)
    return "It vanishes"


@claim("Many units: each factor is a matrix")
def _(shown):
    assert shown.settings.w < 1
    assert all(two_units(shown.settings.but(seed=seed), 5)[2][0] <= shown.settings.w**5 for seed in range(10))
    return "No, never"


def last_loss(result):
    return np.median(result.loss[:, -100:], axis=1)


@claim("Training without clipping")
def _(shown):
    unclipped, clipped, always_0 = shown.result(clip=None), shown.result(), shown.settings.steps
    assert shown.settings.steps == 60 and np.isfinite(unclipped.died_at).sum() >= 2
    assert not (last_loss(unclipped) < always_0).any() and np.median(last_loss(clipped)) < 0.8 * always_0
    assert np.nanmedian(last_loss(shown.result(clip=100, seeds=3))) > 2 * always_0
    return "Training breaks"


@claim("Clipping a small gradient")
def _(shown):
    small, large = (shown.board(**each)["panels"][0]["records"][2] for each in ({}, {"norm": 5}))
    assert large[-2] == pytest.approx(shown.settings.clip) == 2
    return shown.nearest(small[-2])


@claim("Has the clipped RNN learned to add?")
def _(shown):
    effect = np.median(10 ** shown.result().log10_input_gradient, axis=0)
    assert effect[-1] > 0.5 and effect[0] < 0.25
    return "Mostly the last ones"


@claim("Truncated BPTT: a window as long as the lag")
def _(shown):
    assert (shown.settings.window, shown.settings.lag, linked_share(8, 4)) == (4, 4, 0.5)
    assert "every arrow is cut" in words_of(shown.board()["sentence"])
    return "All"


@claim("How long must the window be?")
def _(shown):
    assert shown.settings.lag == 4 and linked_share(5, 4) == 1 / 5
    four, five, sixteen = (np.median(final_accuracy(shown.result(window=each).accuracy)) for each in (4, 5, 16))
    assert four < five < 0.65 and sixteen > 0.9
    return "16 steps"


@claim("Keep: the forget gate")
def _(shown):
    assert shown.result(forget_gate=1).cell_state == pytest.approx(shown.settings.c_prev)
    return shown.nearest(shown.result().cell_state / shown.settings.c_prev)


@claim("Store: the input gate")
def _(shown):
    for gate in (0, shown.settings.input_gate, 1):
        added = shown.result(input_gate=gate).cell_state - shown.settings.c_prev
        assert added == pytest.approx(gate * shown.settings.candidate, abs=1e-6)


@claim("Read: the output gate")
def _(shown):
    read, hidden = shown.result(), shown.result(output_gate=0)
    assert read.hidden_state > 0.5 and hidden.hidden_state == pytest.approx(0, abs=1e-6)
    assert read.cell_state == hidden.cell_state == pytest.approx(shown.settings.c_prev)


@claim("Erase, and store something new")
def _(shown):
    assert (shown.settings.c_prev, shown.settings.candidate) == (2, 0.6)
    assert shown.result(forget_gate=1).cell_state == pytest.approx(2.6) and shown.result().lstm_factors.max() < 1e-6
    return shown.nearest(shown.result().cell_state)


@claim("The gradient highway")
def _(shown):
    assert_usually(lambda seed: all(shown.result(w=w, seed=seed).log10_rnn_path[0] < -7 for w in (0.5, 1, 1.5, 3)))
    assert shown.result(forget_gate=0.5).log10_lstm_path[0] < -7
    return shown.nearest(10 ** shown.result().log10_lstm_path[0])


def usable(shown, **changes):
    """On how many of ten seeds."""
    return list(map(verdict, shown.result(seeds=10, **changes).log10_input_gradient_by_seed[:, 0])).count("usable")


@claim("Does every LSTM keep its gradient?")
def _(shown):
    assert shown.settings.steps == 80 and usable(shown, forget_bias=shown.settings.forget_bias) == 10
    assert usable(shown, cell="rnn", forget_bias=None) == usable(shown, forget_bias=None) == 0
    assert shown.result(forget_bias=None).mean_forget_gate == pytest.approx(0.5, abs=0.05)
    return "Only in the LSTM with the bias"


@claim("A thousand steps")
def _(shown):
    assert shown.settings.forget_bias == 2 and usable(shown, forget_bias=2) == 0 and usable(shown, forget_bias=4) >= 8
    return "No"


@claim("The highway is not the only path")
def _(shown):
    def holds(seed):
        opened, closed = shown.result(seed=seed), shown.result(seed=seed, forget_bias=0)
        larger = opened.log10_whole_gradient[0] > opened.log10_forget_product[0] + 0.3
        return larger and max(closed.log10_whole_gradient[0], closed.log10_forget_product[0]) < -7

    assert_usually(holds)


@claim("What does a trained forget gate do?")
def _(shown):
    letters = np.array([symbol.isalpha() for symbol in shown.settings.sequence])[1:]

    def closes(seed):
        result = shown.result(seed=seed, seeds=1)
        gate = result.activations["forget"][-1, 1:, result.roles["explained"].argmax()]
        return gate[letters].mean() < 0.35 and gate[~letters].mean() > 0.6

    assert closes(shown.settings.seed)
    assert_usually(closes)
    return "At a new letter"


@claim("One word looks up another")
def _(shown):
    assert "“Anna” <b>" in shown.board(word="She")["sentence"]
    return re.search("“(\\w+)” <b>", shown.board()["sentence"])[1]


@claim("How large is a score?")
def _(shown):
    (choice,) = {shown.nearest(shown.result(seed=seed, target=4).logit_variance["unscaled"]) for seed in range(5)}
    return choice


def largest_weight(shown, **changes):
    return max(charts_of(shown.board(**changes))["weights"]["data"][0]["y"])


@claim("Large scores in the softmax")
def _(shown):
    assert largest_weight(shown) > 0.95 > largest_weight(shown, d_k=4)
    assert_usually(lambda seed: largest_weight(shown, seed=seed) > 0.95)
    return "One key gets almost all"


@claim("What should we divide by?")
def _(_shown):
    assert_usually(lambda seed: abs(np.var(random_scores(256, seed) / np.sqrt(256)) - 1) < 0.1)
    (root,) = (each.html for each in STEPS["What should we divide by?"].choices if "<msqrt>" in each.html)
    return root


@claim("The softmax after dividing")
def _(shown):
    assert_usually(lambda seed: all(largest_weight(shown, seed=seed, d_k=d_k) < 0.6 for d_k in (4, 256)))
    assert largest_weight(shown, divisor="full") < 0.08


@claim("From token 8 back to token 1")
def _(shown):
    gradient = shown.result().log10_gradient
    assert (gradient["transformer"][:, 7] > gradient["rnn"][:, 7]).sum() >= 4
    assert np.median(gradient["transformer"][:, 1]) < np.median(gradient["rnn"][:, 1])
    return "With attention"


@claim("How far back does the gradient reach?")
def _(shown):
    gradient, opened = shown.result().log10_gradient, shown.result(forget_bias=5).log10_gradient
    assert abs(np.median(gradient["transformer"][:, 99] - gradient["transformer"][:, 10])) < 0.3
    assert (
        np.median(gradient["lstm"][:, 99]) < -7 and (opened["biased"][:, 99] > opened["transformer"][:, 99]).sum() >= 4
    )
    return "It is about the same"


@pytest.mark.parametrize("title", [title for title, step in STEPS.items() if step.lesson or step.choices])
def test_a_steps_claim_holds_and_gives_its_right_choice(title):
    step = STEPS[title]
    right = CLAIMS[title](Shown(step) if step.lesson else None)
    assert [choice.html for choice in step.choices if choice.right] == [right] * bool(right)


def test_each_step_of_the_shorter_lecture_is_one_of_the_longer():
    def content(step):
        return vars(step) | {"line": 0, "link_line": 0, "notes": step.notes[0].partition("\n")[2]}

    assert all(content(step) == content(STEPS[step.title]) for step in LECTURES["50-minutes"].steps)
    assert set(CLAIMS) <= set(STEPS)


@each_lecture
def test_a_lecture_has_no_mistake_and_opens_and_sums_up_each_goal(name):
    played = manifest(LECTURES[name], notes=True)
    assert not played["problems"] and not any(step["problems"] for step in played["steps"])
    slides = [words_of(step.title) for step in LECTURES[name].steps if step.title.startswith("Goal")]
    assert slides[::2] == [f"Goal {number}: {goal}" for number, goal in enumerate(GOALS.values(), 1)]
    assert slides[1::2] == [f"Goal {number} in short" for number in range(1, len(GOALS) + 1)]


@each_lecture
def test_the_minutes_in_the_notes_fill_the_time(name):
    minutes = [int(re.match(r"Minute (\d+)\.", step.notes[0])[1]) for step in LECTURES[name].steps]
    assert minutes[0] == 0 and set(np.diff([*minutes, int(name.partition("-")[0])])) <= {1, 2, 3}


@pytest.mark.parametrize("title", [title for title, step in STEPS.items() if step.lesson])
def test_a_card_is_short_and_points_at_what_is_on_show(title):
    step, shown = STEPS[title], Shown(STEPS[title])
    assert len(words_of(step.text + step.afterwards)) <= 215  # two lines under the title, on a projector
    controls = page_of(step.lesson).controls_of(shown.scene.view)
    assert step.focus and set(step.focus) <= names_in(shown.board(**brief(step.lesson))) | set(controls)
    labels = [shown.settings.specs()[name].label for name in controls]
    for moved in re.findall(r"(?:[Dd]rag|[Ss]et) ([A-Z]\w+(?:[ -][a-z]+)?)", step.notes[0]):
        assert any(label.split()[0] == moved.split()[0] for label in labels), moved
