"""A bad setting is refused at once, by name and with its limit."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rnnviz
from rnnviz.core.plan import Plan
from rnnviz.core.settings import BadSettings
from rnnviz.lessons import LESSONS, experiment_of
from rnnviz.lessons.clipping import experiment as clipping
from rnnviz.lessons.flow import experiment as flow
from rnnviz.lessons.scalar import experiment as scalar

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)

SPECS = [(lesson, *item) for lesson in LESSONS for item in experiment_of(lesson).Settings.specs().items()]
NUMERIC = [
    pytest.param(lesson, name, spec, id=f"{lesson}-{name}")
    for lesson, name, spec in SPECS
    if spec.kind in ("integer", "number")
]


@pytest.fixture(autouse=True)
def no_work(monkeypatch):
    monkeypatch.setattr(Plan, "run", lambda *_: pytest.fail("The settings were accepted."))


def refusal(lesson, **given):
    with pytest.raises(ValueError) as caught:
        rnnviz.run(lesson, **given)
    message = str(caught.value)
    assert message.isprintable() and len(message) < 200
    return message


@pytest.mark.parametrize(("lesson", "name", "spec"), NUMERIC)
def test_a_bad_number_is_refused_with_its_name_and_limits(lesson, name, spec):
    bad = ["many", "", "nan", np.nan, np.inf, -np.inf, spec.low - 1, spec.high + 1, 10**5000, True, np.True_, [1], 1j]
    for value in bad + [1.5] * (spec.kind == "integer") + [None, "none"] * (not spec.none):
        message = refusal(lesson, **{name: value})
        assert message.startswith(f"{name} must be") and f"from {spec.low:,} to {spec.high:,}" in message


@pytest.mark.parametrize(("lesson", "name", "spec"), NUMERIC)
def test_both_limits_and_every_stop_of_a_slider_are_allowed(lesson, name, spec):
    for value in (spec.low, spec.high, *spec.stops):
        assert getattr(experiment_of(lesson).Settings.model_validate({name: value}), name) == value


@pytest.mark.parametrize(
    ("lesson", "given", "message"),
    [
        ("scalar", {"steps": 10**9}, "steps must be a whole number from 1 to 10,000, not `1000000000`."),
        ("flow", {"steps": -5}, "steps must be a whole number from 1 to 20,000, not `-5`."),
        ("clipping", {"clip": 0}, "clip must be a number from 0.01 to 1,000, or none (off), not `0`."),
        ("truncation", {"cell": "lstm1997"}, "cell must be one of rnn, gru, lstm, not `lstm1997`."),
        ("gates", {"sequence": "a" * 201}, "sequence must be text of at most 200 characters"),
        ("gates", {"sequence": 5}, "sequence must be text of at most 200 characters, not `5`."),
        ("scalar", {"weight": 1}, "There is no setting `weight`. The settings are w, steps,"),
        ("scalar", {"w": "a\n`b`"}, "w must be a number from -3 to 3, not `a  b `."),
        ("flow", {"cell": "rnn", "forget_bias": 1}, "forget_bias needs cell lstm"),
        ("flow", {"cell": "gru", "forget_bias": 0}, "forget_bias needs cell lstm"),
        ("flow", {"cell": "lstm1997", "forget_bias": 2}, "forget_bias needs cell lstm"),
        ("flow", {"steps": 20_000, "hidden": 256}, "steps × hidden is 5,120,000, and the limit is 700,000."),
        ("flow", {"steps": 10_000, "seeds": 100}, "steps × hidden × seeds is 32,000,000, and the limit is 7,000,000."),
        ("flow", {"steps": 10_000, "seeds": 21, "hidden": 1}, "steps × seeds is 210,000, and the limit is 200,000."),
        ("clipping", {"updates": 100_000}, "steps × updates × seeds is 30,000,000, and the limit is 10,000,000."),
        ("clipping", {"updates": 100_000, "seeds": 6, "steps": 1}, "updates × seeds is 600,000, and the limit is 500,"),
        ("truncation", {"updates": 100_000, "window": 128}, "window × updates × seeds is 64,000,000, and the limit"),
        ("truncation", {"updates": 100_000, "seeds": 11}, "updates × seeds is 1,100,000, and the limit is 1,000,000."),
        ("gates", {"updates": 100_000}, "updates × seeds is 500,000, and the limit is 200,000."),
    ],
)
def test_the_message(lesson, given, message):
    assert refusal(lesson, **given).startswith(message)


def test_values_are_read_as_people_type_them():
    typed = flow.Settings.checked({"forget_bias": " −1.5 ", "cell": "LSTM", "steps": "12", "hidden": np.int64(4)})
    assert typed == flow.Settings(forget_bias=-1.5, steps=12, hidden=4)
    assert [clipping.Settings.checked({"clip": word}).clip for word in ("none", "None", "off")] == [None] * 3


@pytest.mark.parametrize("lesson", LESSONS)
@quick
@given(data=st.data())
def test_anything_in_a_url_gives_settings_that_survive_being_spelled(lesson, data):
    model = experiment_of(lesson).Settings
    values = st.text(max_size=8) | (st.floats() | st.floats(-3, 3) | st.integers(-1, 20_000) | st.none()).map(str)
    query = data.draw(st.dictionaries(st.sampled_from([*model.specs(), "typo"]), values))
    read, problems = model.lenient(query)
    assert model.checked(read.changed()) == read
    if not problems:
        assert read == model.checked(query)
    assert all(any(name in problem for name in query) for problem in problems)


def test_a_url_keeps_its_good_values_and_says_what_it_ignored():
    read, problems = scalar.Settings.lenient({"w": "1.5", "steps": "-1", "colour": "red"})
    assert read == scalar.Settings(w=1.5)
    assert len(problems) == 2 and "`colour`" in problems[0] and problems[1].startswith("steps must be")


def test_a_url_that_clashes_with_a_default_gives_the_defaults():
    class Clashing(scalar.Settings):
        def check_together(self):
            if self.w > 2:
                raise BadSettings("Lower steps.", "steps")

    assert Clashing.lenient({"w": "2.5"}) == (Clashing(), ["Lower steps."])
