import numpy as np
import pytest
from playwright.sync_api import expect

import rnnviz
from rnnviz.lessons import LESSONS
from rnnviz.serving.scene import Scene
from rnnviz.serving.stops import slider_values
from tests.browser.sketches import assert_lines_were_sketched_alike
from tests.browser.tab import computed
from tests.every_lesson import SAMPLE, brief, main_setting, other_value, specs_of, view_with

LIVE = [(lesson.name, setting) for lesson in LESSONS.values() for setting in lesson.live]
SKETCHED = {
    "scalar": {"gradient"},
    "flow": {"gradient"},
    "attention": {"weights", "variance", "entropy", "gradient"},
    "cost": {"operations", "activations"},
}
# Counts the frames in which any chart is missing, empty, or not the element that it was.
WATCH_FOR_BLANKS = """() => {
  const plots = [...document.querySelectorAll(".plot")];
  window.seen = { frames: 0, blank: 0 };
  const look = () => {
    seen.frames += 1;
    seen.blank += plots.some((plot) => !plot.isConnected || !plot.querySelector(".scatterlayer path, .hm image"));
    requestAnimationFrame(look);
  };
  look();
}"""


def nudge(tab, lesson):
    """Move the main slider one stop to the left, by keyboard, and return where the URL says it is."""
    name = main_setting(lesson)
    before = tab.query.get(name)
    tab.slider(name).press("ArrowLeft")
    tab.page.wait_for_function("([n, v]) => new URL(location).searchParams.get(n) !== v", arg=[name, before])
    tab.settle(**{name: tab.query[name]})
    return tab.query[name]


@pytest.mark.parametrize("lesson", SAMPLE)
def test_the_main_slider_redraws_every_chart_in_place(tab, lesson):
    before = tab.open(lesson, **brief(lesson)).plotted()
    tab.page.evaluate(WATCH_FOR_BLANKS)
    first, second = nudge(tab, lesson), nudge(tab, lesson)
    assert float(second) < float(first) < specs_of(lesson)[main_setting(lesson)].default
    assert tab.plotted() == computed(lesson, **tab.query) != before
    seen = tab.page.evaluate("seen")
    assert seen["frames"] > 2 and seen["blank"] == 0


def test_each_lesson_plots_what_the_api_returns(tab):
    w = nudge(tab.open("scalar"), "scalar")
    assert w == "0.85"
    assert tab.trace("gradient", "gradient")["y"] == pytest.approx(np.arange(51) * np.log10(0.85))

    bias = nudge(tab.open("flow"), "flow")
    expected = rnnviz.run("flow", forget_bias=bias).log10_input_gradient
    assert tab.trace("gradient", f"LSTM, bias {bias}")["y"] == pytest.approx(expected)

    clip = nudge(tab.open("clipping", seeds=1), "clipping")
    loss = rnnviz.run("clipping", clip=clip, seeds=1).loss[0]
    assert tab.trace("clipped", "one seed")["y"][-1] == pytest.approx(np.median(loss[-100:]))

    window = nudge(tab.open("truncation", seeds=1), "truncation")
    accuracy = rnnviz.run("truncation", window=window, seeds=1).accuracy[0]
    expected = [accuracy[:end][-100:].mean() for end in range(20, 1201, 20)]
    assert tab.trace("accuracy", "one seed")["y"] == pytest.approx(expected)
    assert_lines_were_sketched_alike(tab.page, "accuracy")

    bias = nudge(tab.open("gates"), "gates")
    expected = rnnviz.run("gates", forget_bias=bias, seeds=1).activations["forget"][-1].T
    assert np.array(tab.trace("heatmaps", "forget")["z"]) == pytest.approx(expected)


@pytest.mark.parametrize(("lesson", "setting"), LIVE)
def test_charts_follow_a_drag_and_release_commits_it(tab, lesson, setting):
    view = view_with(lesson, setting)
    opening = Scene.read(lesson, {"view": view})[0].query()
    with tab.page.expect_response(f"**/stops/{lesson}/{setting}?*") as response:
        tab.open(lesson, **opening)
    stops = [value for value, _ in response.value.json()]
    assert len(stops) >= min(55, len(slider_values(specs_of(lesson)[setting])))
    drag_to = tab.grab(setting)
    for share in (0.2, 0.85):  # not mirror images, since w and −w have the same chart
        sentence = tab.page.locator(".sentence").inner_text()
        drag_to(share)
        expect(tab.page.locator(".sentence")).not_to_have_text(sentence)
        thumb = tab.slider(setting).get_attribute("aria-valuetext")
        nearest = min(stops, key=lambda stop: abs(stop - float(thumb)))
        assert tab.plotted() == computed(lesson, **opening, **{setting: nearest})
        sketched = tab.page.locator(".chart:has(.sketch :is(.curve, .bar))").evaluate_all(
            "(all) => all.map((each) => each.dataset.panel)"
        )
        assert set(sketched) >= SKETCHED.get(lesson, set())
        for panel in sketched:
            assert_lines_were_sketched_alike(tab.page, panel)
        assert tab.query == opening
    tab.page.mouse.up()
    tab.settle(**{setting: thumb})
    assert tab.query == Scene.read(lesson, opening | {setting: thumb})[0].query()
    assert tab.plotted() == computed(lesson, **tab.query)


def test_a_zoom_outlasts_a_new_value_until_it_is_reset(tab):
    plot = tab.open("scalar").page.locator("[data-panel=gradient] .plot")

    def shown():
        return plot.evaluate("(plot) => [plot.layout.xaxis.range, plot.layout.yaxis.range]")

    whole, box = shown(), plot.bounding_box()
    tab.page.mouse.move(box["x"] + 200, box["y"] + 100)
    tab.page.mouse.down()
    tab.page.mouse.move(box["x"] + 400, box["y"] + 250, steps=5)
    tab.page.mouse.up()
    expect(tab.button("Reset zoom")).to_be_visible()
    zoomed = shown()
    nudge(tab, "scalar")
    assert shown() == zoomed != whole
    tab.button("Reset zoom").click()
    assert shown() == whole


@pytest.mark.parametrize("query", [{"guide": 1}, {"steps": 20}], ids=["at the first step", "elsewhere"])
def test_reset_undoes_a_zoom_and_shows_a_hidden_curve(tab, query):
    chart = tab.open("flow", guide=1).page.locator(".chart").first
    look = "(plot) => [plot.layout.xaxis.range, plot.layout.yaxis.range, plot.data.map((trace) => trace.visible)]"
    opening, box = chart.locator(".plot").evaluate(look), chart.locator(".plot").bounding_box()
    tab.visit("flow", **query)
    tab.page.mouse.move(box["x"] + 200, box["y"] + 100)
    tab.page.mouse.down()
    tab.page.mouse.move(box["x"] + 400, box["y"] + 250, steps=5)
    tab.page.mouse.up()
    expect(tab.button("Reset zoom")).to_be_visible()
    chart.locator(".legend button").first.click()
    assert False in chart.locator(".plot").evaluate(look)[2]
    tab.button("Reset").click()
    expect(tab.button("Reset zoom")).to_be_hidden()
    tab.settle(steps=None).plotted()
    assert chart.locator(".plot").evaluate(look) == opening
    expect(chart.locator(".legend [aria-pressed=false]")).to_have_count(0)


def test_a_slider_with_no_value_says_so_and_can_be_dragged_back_there(tab):
    tab.open("flow", forget_bias="none")
    expect(tab.slider("forget_bias")).to_have_attribute("aria-valuetext", "default")
    tab.slider("forget_bias").press("ArrowRight")
    tab.settle(forget_bias=-3)
    tab.open("flow").grab("forget_bias")(0)
    tab.page.mouse.up()
    assert tab.settle(forget_bias="none").plotted() == computed("flow", forget_bias="none")


@pytest.mark.parametrize("lesson", SAMPLE)
def test_a_typed_value_is_taken_and_a_bad_one_is_explained(tab, lesson):
    name, value = main_setting(lesson), other_value(lesson)
    tab.open(lesson, **brief(lesson)).type_value(name, value)
    before = tab.settle(**{name: f"{value:g}"}).plotted()
    expect(tab.slider(name)).to_have_attribute("aria-valuetext", f"{value:g}")
    tab.type_value(name, "1e9")
    expect(tab.page.get_by_role("alert")).to_contain_text(f"{name} must be {specs_of(lesson)[name].allowed}")
    assert tab.query[name] == f"{value:g}" and tab.plotted() == before


def test_a_result_that_comes_after_the_page_fills_in_its_equation(tab):
    tab.open("flow", steps=2000, hidden=200, seed=77)  # seconds of work
    expect(tab.page.locator(".worked")).to_contain_text("fitted")
    expect(tab.page.get_by_test_id("stException")).to_have_count(0)


def test_a_long_run_streams_and_can_be_stopped_resumed_and_replaced(tab, server):
    tab.go("truncation", window=128, updates=10_000, seeds=20, seed=7)
    stage, progress = tab.page.locator(".stage"), tab.page.get_by_role("progressbar", name="Progress")
    tab.page.wait_for_selector(".stage[data-state=running] [data-panel=accuracy] .js-line")
    tab.button("Stop").click()
    expect(stage).to_have_attribute("data-state", "stopped")
    assert server.status()["visitors_waiting"] == 0
    assert 0 < progress.evaluate("(bar) => bar.value") < 1
    assert any(tab.plotted()["accuracy"][0]["y"])
    expect(tab.page.locator(".sentence")).to_contain_text("So far:")

    tab.button("Resume").click()
    expect(stage).to_have_attribute("data-state", "running")
    tab.button("Reset").click()
    tab.settle(window=None)
    expect(tab.page.locator(".sentence")).not_to_contain_text("So far")
    assert server.status()["visitors_waiting"] == 0
