import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect

import rnnviz
from rnnviz.charts.board import Chart, encode
from rnnviz.charts.marks import Rule, count_axis, frame, line, log_axis
from rnnviz.serving.stop_answers import NONE
from rnnviz.ui.assets import ASSETS
from tests.browser.sketches import (
    assert_heatmaps_were_sketched_alike,
    assert_lines_were_sketched_alike,
    assert_markers_were_sketched_alike,
)
from tests.browser.tab import computed
from tests.every_lesson import SAMPLE, brief, main_setting, other_value, scene_of, specs_of

# A view and a slider, and the line charts that are sketched while it is dragged.
DRAGS = [
    ("scalar", "distance", "w", {"gradient"}),
    ("scalar", "chain", "steps", set()),
    ("flow", "reach", "forget_bias", {"gradient"}),
    ("flow", "reach", "steps", {"gradient"}),
    ("clipping", "training", "clip", {"clipped"}),
    ("clipping", "task", "clip", {"loss"}),
    ("truncation", "training", "window", {"accuracy"}),
    ("lstm", "highway", "forget_gate", set()),
    ("gates", "inside", "forget_bias", set()),
    ("attention", "scaling", "d_k", {"weights", "variance", "entropy", "gradient"}),
    ("cost", "training", "steps", {"operations", "activations"}),
]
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
# Draws one chart on a board of its own, and hurries to another.
SKETCH_OF = """async ([url, ...charts]) => {
  const board = new (await import(url)).Board(document.querySelector(".stApp"));
  board.root.style = "position: fixed; inset: 0; height: 500px";
  document.body.append(board.root);
  for (const chart of charts) {
    board.show({ panels: [chart], grid: '"log" 1fr / 1fr', sentence: "", note: "" }, "test", true);
    await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  }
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


def thumb_with_its_board(tab, setting):
    """Waits until a stop's board is shown for the thumb, and returns its value."""
    tab.page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    tab.page.wait_for_selector(".stage.ahead:not(.stale)")
    return tab.slider(setting).get_attribute("aria-valuetext")


@pytest.mark.parametrize(("lesson", "view", "setting", "lines"), DRAGS)
def test_charts_follow_a_drag_and_release_commits_it(tab, lesson, view, setting, lines):
    trains = {"seeds": 2, "updates": 60, "seed": 17} if "updates" in specs_of(lesson) else {}
    opening = scene_of(lesson, view=view, **trains).query()
    drag_to = tab.visit(lesson, **opening).grab(setting)
    for share in (0.2, 0.85):  # not mirror images, since w and −w have the same chart
        drag_to(share)
        thumb = thumb_with_its_board(tab, setting)
        is_partial = tab.page.locator(".sentence").inner_text().startswith("1 seed of 2:")
        assert tab.plotted() == computed(lesson, **opening | {setting: thumb} | ({"seeds": 1} if is_partial else {}))
        for panel in lines:
            assert_lines_were_sketched_alike(tab.page, panel)
        if lesson == "gates":
            assert_heatmaps_were_sketched_alike(tab.page)
        assert tab.query == opening
    tab.page.mouse.up()
    tab.settle(**{setting: thumb})
    assert tab.query == scene_of(lesson, **opening | {setting: thumb}).query()
    assert tab.plotted() == computed(lesson, **tab.query)
    expect(tab.page.locator(".stage.ahead")).to_have_count(0)
    expect(tab.page.locator(".sentence")).not_to_contain_text("1 seed of")


def test_the_ring_on_the_map_follows_a_drag(tab):
    tab.visit("scalar", view="map").grab("w")(0.2)
    w = thumb_with_its_board(tab, "w")
    assert tab.plotted() == computed("scalar", view="map", w=w)
    assert_markers_were_sketched_alike(tab.page, "map")
    tab.page.mouse.up()
    tab.settle(w=w)


@pytest.mark.parametrize("highest", [1.5, 4, 50, 1e5, 1e30])
def test_a_log_axis_is_sketched_with_the_ticks_that_plotly_gives_it(tab, highest):
    def figure(top):
        x, y = np.arange(30), np.geomspace(1, top, 30) * 0.7
        layout = frame(count_axis("x", 0, 29), log_axis("y", 0.6, top), [Rule(0.9, "rule")])
        return json.loads(encode(Chart("log", "", "", [line("y", x, y, "#000")], layout)))

    if not tab.page.url.startswith(tab.url):
        tab.open("scalar")
    tab.page.evaluate(SKETCH_OF, [f"{tab.url}/{ASSETS}/board.js", figure(2), figure(highest)])
    try:
        assert_lines_were_sketched_alike(tab.page, "log")
    finally:
        tab.page.evaluate("document.querySelector('body > .board').remove()")


class HeldSocket:
    """The page's connection. While it is `holding`, what the browser sends waits here."""

    def __init__(self, page):
        self.holding, self.held = False, []
        page.route_web_socket("**/stream", self._connect)

    def _connect(self, socket):
        self.server = socket.connect_to_server()
        socket.on_message(lambda sent: self.held.append(sent) if self.holding else self.server.send(sent))

    def wait_for_more(self, page, count):
        while len(self.held) <= count:
            page.wait_for_timeout(20)
        return len(self.held)

    def pass_on(self, count):
        for _ in range(count):
            self.server.send(self.held.pop(0))


def test_keys_and_clicks_are_painted_before_the_page_answers_and_no_late_answer_undoes_them(new_tab):
    tab = new_tab()
    socket, worked = HeldSocket(tab.page), tab.page.locator(".worked")
    tab.open("scalar", steps=9)
    socket.holding = True
    tab.slider("w").press("ArrowLeft")
    assert thumb_with_its_board(tab, "w") == "0.85" and tab.plotted() == computed("scalar", steps=9, w=0.85)
    first_move = socket.wait_for_more(tab.page, 0)
    tab.slider("w").press("ArrowRight")  # back where the page is, with the first move still on its way
    socket.wait_for_more(tab.page, first_move)
    socket.pass_on(first_move)
    tab.page.wait_for_selector('.stage[data-query*="w=0.85"]')
    assert thumb_with_its_board(tab, "w") == "0.9" and tab.plotted() == computed("scalar", steps=9)
    late_equation = worked.inner_text()

    tab.page.get_by_role("radio", name="tanh").click()  # no stop is for two changes at once
    tab.page.wait_for_selector(".stage.stale")
    socket.holding = False
    socket.pass_on(len(socket.held))
    tab.settle(w=None, activation="tanh")
    assert tab.plotted() == computed("scalar", steps=9, activation="tanh") and worked.inner_text() != late_equation
    assert tab.query == {"steps": "9", "activation": "tanh"}

    socket.holding = True
    tab.page.get_by_role("radio", name="linear").click()
    tab.page.wait_for_selector(".stage.ahead:not(.stale)")
    assert tab.plotted() == computed("scalar", steps=9)


def test_a_value_between_stops_keeps_its_own_board_and_a_thumb_with_none_fades_the_chart(tab):
    drag_to = tab.visit("lstm", view="highway", forget_gate=0.333).grab("forget_gate")
    assert tab.plotted() == computed("lstm", view="highway", forget_gate=0.333)
    drag_to(0.8)
    forget_gate = thumb_with_its_board(tab, "forget_gate")
    tab.page.mouse.up()
    tab.settle(forget_gate=forget_gate).type_value("forget_gate", 0.777)
    assert tab.settle(forget_gate=0.777).plotted() == computed("lstm", view="highway", forget_gate=0.777)

    tab.page.route("**/_rnnviz/stops/**", lambda route: route.fulfill(body=NONE))
    try:
        tab.visit("scalar", steps=11).grab("w")(0.2)
        tab.page.wait_for_selector(".stage.stale")
        w = tab.slider("w").get_attribute("aria-valuetext")
        tab.page.mouse.up()
        assert tab.settle(w=w).plotted() == computed("scalar", steps=11, w=w)
    finally:
        tab.page.unroute("**/_rnnviz/stops/**")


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
    tab.page.wait_for_selector(".stage:is([data-state=running], [data-state=more]) [data-panel=accuracy] .js-line")
    tab.button("Stop").click()
    expect(stage).to_have_attribute("data-state", "stopped")
    assert server.status()["visitors_waiting"] == 0
    assert 0 < progress.evaluate("(bar) => bar.value") < 1
    assert any(tab.plotted()["accuracy"][0]["y"])
    expect(tab.page.locator(".sentence")).to_contain_text("So far:")

    tab.button("Resume").click()
    expect(stage).to_have_attribute("data-state", re.compile("running|more"))
    tab.button("Reset").click()
    tab.settle(window=None)
    expect(tab.page.locator(".sentence")).not_to_contain_text("So far")
    assert server.status()["visitors_waiting"] == 0
