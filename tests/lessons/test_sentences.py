"""The computed sentences say what happened, also where it is not the usual story."""

import json
import re

import numpy as np
import pytest

import rnnviz
from rnnviz.charts.board import encode
from rnnviz.core.notation import fixed, readable
from rnnviz.lessons.gates.tasks import Brackets, Hold
from rnnviz.serving.scene import Scene
from tests.every_lesson import board_of, charts_of
from tests.lessons.charts import bare_legend_entries, floats, is_empty, is_visible


def said(lesson, part="sentence", **query):
    return re.sub("</?[a-z]+>", "", board_of(lesson, **query)[part])


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ({"w": 0.5, "steps": 5}, "shrinks to 0.03125"),
        ({"w": 1}, "stays at 1:"),
        ({"w": -1}, "flips sign"),
        ({"w": 1.5, "steps": 5}, "grows to 7.594"),
        ({"w": 1.5, "steps": 20}, "explodes to 3,325"),
        ({"w": 0}, "exactly 0"),
        ({"w": 0.5, "steps": 1}, "over 1 step the"),
        ({"w": 0.5}, "In float16 it would be 0."),
        ({"w": 0.4, "steps": 1000}, "In float64 it would be 0."),
        ({"w": 2, "steps": 128}, "In float32 it would be infinite."),
        ({"w": 2, "steps": 127}, "In float16 it would be infinite."),
        ({"w": 2, "activation": "tanh", "skip": 100}, "vanishes to 4.013×10⁻³⁶, although |w| &gt; 1"),
        ({"w": 2, "activation": "tanh", "noise": 0}, "explodes to 1.126×10¹⁵"),
    ],
)
def test_scalar(query, words):
    assert words in said("scalar", **query)


def test_scalar_writes_out_both_of_the_courses_conventions():
    worked = said("scalar", "worked", w=0.5, steps=5)
    assert "wT = 0.5 × 0.5 × 0.5 × 0.5 × 0.5 = 0.03125" in worked
    assert "wT−1 = 0.5 × 0.5 × 0.5 × 0.5 = 0.0625" in worked


@pytest.mark.parametrize("view", ["reach", "length"])
def test_flow_quotes_the_courses_row(view):
    assert "RNN 5.47×10⁻²⁹; LSTM 5.27×10⁻¹⁸; LSTM, bias 2 0.00312" in said("flow", view=view)


@pytest.mark.parametrize("seed", [0, 10, 20])
def test_clipping_tells_death_from_survival(seed):
    unclipped, clipped = said("clipping", seed=seed, seeds=3).split("Clipped at 1,")
    assert "die" in unclipped and "all 3 live" in clipped and "better than answering 0" in clipped
    assert "die" not in said("clipping", seed=seed, seeds=1, lr=0.001, updates=50)


def test_truncation_says_when_a_path_is_not_enough():
    assert "A path alone is not enough" in said("truncation", window=16, lag=8)
    assert "A path alone" not in said("truncation", window=16)
    assert said("truncation", window=4, seeds=1).startswith("0% of the targets")


@pytest.mark.parametrize(("lesson", "change"), [("clipping", {"lr": 0.05}), ("truncation", {"lag": 3})])
def test_the_courses_results_are_marked_only_at_its_settings(lesson, change):
    def marked(**query):
        board = board_of(lesson, seeds=1, **query)
        names = [trace["name"] for panel in board["panels"] for trace in panel["data"]]
        return "course" in names, "digits vary" in board["note"]

    assert marked() == (True, True)
    assert marked(**change) == (False, False)


def test_a_visitors_text_is_escaped():
    assert "&lt; &amp; &gt;" in board_of("gates", sequence="a<&>?", updates=1)["sentence"]
    brief = {"view": "training", "updates": 1, "seeds": 1, "pin.sequence": "<b>", "pin.seeds": 1}
    assert "&lt;b&gt;" in board_of("gates", **brief, **{"pin.updates": 2})["panels"][0]["data"][0]["name"]
    assert "&lt;b&gt;" in board_of("gates", **brief, **{"pin.updates": 1})["note"]


@pytest.mark.parametrize("seed", range(0, 50, 5))
def test_an_untrained_network_is_never_said_to_beat_the_baseline(seed):
    assert board_of("clipping", updates=1, seed=seed)["sentence"].count("about the same as answering 0") == 2


def trace_of(board, chart, name):
    return next(trace for trace in charts_of(board)[chart]["data"] if trace["name"] == name)


def test_clipping_gives_the_range_of_its_survivors_and_their_curves_end_there():
    board, result = board_of("clipping"), rnnviz.run("clipping", clip=None)
    finals = np.median(result.loss[np.isnan(result.died_at), -100:], axis=1)
    assert f"{readable(finals.min())} to {readable(finals.max())}" in board["sentence"]
    assert "median of a run's last 100 updates" in board["sentence"]
    curve = trace_of(board, "unclipped", f"{len(finals)} of 5 alive")
    assert floats(curve["y"])[floats(curve["x"]) == 400] == pytest.approx(finals)


@pytest.mark.parametrize(
    ("lesson", "query", "chart", "curve", "printed"),
    [
        ("clipping", {"updates": 130}, "clipped", "one seed", readable),
        ("clipping", {"view": "wall"}, "error", "Clipped at 1", lambda error: readable(error, 2)),
        ("truncation", {"updates": 333}, "accuracy", "one seed", fixed),
        ("gates", {"view": "training", "updates": 45}, "accuracy", "one seed", lambda accuracy: fixed(accuracy, 3)),
        ("pitfalls", {"clip_from": 1, "updates": 70}, "fixes", "Clipped", lambda loss: readable(loss, 2)),
    ],
)
def test_a_training_curve_ends_on_the_figure_in_the_sentence(lesson, query, chart, curve, printed):
    board = board_of(lesson, seeds=1, **query)
    assert f"<b>{printed(trace_of(board, chart, curve)['y'][-1])}</b>" in board["sentence"]


def test_the_forgetting_curves_end_on_the_losses_that_are_listed():
    board = board_of("pitfalls", view="forgetting", updates=130, seeds=1)
    ends = [readable(trace_of(board, "symptom", name)["y"][-1], 2) for name in ("Broken", "Fixed")]
    assert re.findall(r"loss ([\d.]+)", board["panels"][-1]["html"]) == ends


def stopped_early(lesson, **query):
    """The board when each part of the first result has reported once, and how many updates the last of them made."""
    plan = Scene.read(lesson, query)[0].plan()
    values = {part: next(part.compute())[1] for part in plan.rounds[0]}
    run = list(values.values())[-1]
    assert not run.finished
    return json.loads(encode(plan.assemble(values))), len(run.error if hasattr(run, "error") else run.loss)


@pytest.mark.parametrize(
    ("lesson", "view"),
    [("clipping", "training"), ("clipping", "wall"), ("truncation", "training"), ("gates", "training")],
)
def test_an_unfinished_run_is_given_at_the_update_that_it_has_reached(lesson, view):
    board, made = stopped_early(lesson, view=view, updates="20000")
    assert f"t update {made:,}" in board["sentence"]
    assert not re.search("lives|ends|final|reaches", board["sentence"])


def test_an_unfinished_race_names_no_winner():
    board, _ = stopped_early("memory", entrants="plain", updates="5000", seeds="1", when_solved="continue")
    assert "not decided, with 0 of 2 runs" in board["sentence"]


def test_an_unfinished_run_has_no_gradient_at_an_update_that_it_has_not_reached():
    board, made = stopped_early("memory", view="gradient", entrants="plain", updates="5000", when_solved="continue")
    first, *_, last = board["panels"][0]["stills"]
    assert made < 5000 and first["sentence"].startswith("Before training, the gradient")
    assert "not reached update 5,000" in last["sentence"] and not last["panels"][0]["data"]


@pytest.mark.parametrize("seed", range(3))
def test_the_gradients_that_memory_quotes_are_those_of_the_result(seed):
    given = {"entrants": "plain", "updates": 20, "seeds": 1, "seed": seed, "when_solved": "continue"}
    stills = board_of("memory", view="gradient", **given)["panels"][0]["stills"]
    first_input = rnnviz.run("memory", **given).log10_input_gradient[:, 0, :, 0]
    for still, by_entrant in zip(stills, first_input.T, strict=True):
        assert re.findall("<b>(.*?)</b>", still["sentence"]) == [readable(10**each, 2) for each in sorted(by_entrant)]


@pytest.mark.parametrize("seed", [0, 5, 10])
def test_the_reach_of_unclipped_runs_has_no_bare_legend_entry_and_no_word_on_what_clipping_does(seed):
    board = board_of("clipping", view="reach", clip="none", seed=seed)
    assert not bare_legend_entries(charts_of(board)["reach"])
    assert board["sentence"].startswith("Not clipped") and not re.search("Clipping|threshold", board["sentence"])


@pytest.mark.parametrize(
    "query",
    [
        {"task": "copy", "steps": 100, "updates": 60},
        {"task": "adding", "lr": 1, "updates": 100},
        {"task": "adding", "steps": 5, "updates": 2},
        {"view": "gradient", "steps": 100, "updates": 2},
    ],
    ids=str,
)
def test_each_entrants_curve_is_on_the_chart(query):
    for chart in charts_of(board_of("memory", entrants="gated", hidden=8, seeds=1, **query)).values():
        assert not is_empty(chart)
        assert all(is_visible(trace, chart["layout"]) for trace in chart["data"] if trace.get("meta"))


def test_gates_does_not_grade_the_dots_left_of_another_tasks_sequence():
    given = {"task": "brackets", "updates": 5}
    assert rnnviz.run("gates", sequence=Hold.example, seeds=1, **given).symbols == Brackets.example
    assert "task's example" in said("gates", sequence=Hold.example, **given)
    assert said("gates", sequence=Hold.example, **given).endswith(said("gates", **given))
    assert "of 3 right" in said("gates", sequence="...", **given)  # dots that were meant are read


def test_late_clipping_that_leaves_a_huge_loss_is_not_called_a_success():
    board = board_of("pitfalls", clip_from=30)
    late = next(row for row in board["panels"][-1]["html"].split("<div") if "Clipped late" in row)
    lowest_ends = min(
        trace["y"][-1] for trace in charts_of(board)["symptom"]["data"] if trace["name"] == "Clipped late"
    )
    assert lowest_ends > 3 and "too late for 5 of 5" in board["sentence"]
    assert "5 of 5</b> blown up" in late and "0 of 5" not in late + board["sentence"]
    assert "too late" not in said("pitfalls", clip_from=1)


def test_a_broken_run_that_has_blown_up_but_is_not_yet_nan_is_not_called_a_success():
    board = board_of("pitfalls", updates=25, seeds=2)
    heights = [trace["y"] for trace in charts_of(board)["symptom"]["data"] if trace["name"] == "Broken"]
    assert np.max(heights) < 39 and np.median(heights, axis=1).min() > 3  # log10 of the loss
    assert "Broken: <b>2 of 2</b> blown up." in board["sentence"]


def test_the_symptom_chart_saves_each_loss_and_not_the_height_at_which_nan_is_drawn():
    chart = charts_of(board_of("pitfalls", clip_from=30))["symptom"]
    assert chart["layout"]["yaxis"]["tickprefix"]  # which heads the CSV's column "log10 loss"
    saved, heights = (np.concatenate([floats(trace[key]) for trace in chart["data"]]) for key in ("text", "y"))
    finite = heights < np.log10(np.finfo("float32").max)
    assert not finite.all() and np.isnan(saved[~finite]).all()
    assert saved[finite] == pytest.approx(10 ** heights[finite], rel=1e-3)
