import json
import math
import random
import re
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from rnnviz.core.typed_numbers import read_number
from rnnviz.lectures.guides import guide_of
from rnnviz.lessons import LESSONS, views_of
from tests.browser.tab import computed
from tests.every_lesson import board_of, brief, charts_of

CURVE = {"view": "distance", "w": 0.5, "steps": 20}
LABEL = "Your prediction"
MODULE = """const load = (name) => import(new URL(name, document.querySelector("link[href$='board.css']").href));"""
# Notes each frame in which a result could be seen.
WATCH = """window.leaks = new Set();
(function look() {
  const seen = (selector) => [...document.querySelectorAll(selector)]
    .some((each) => each.textContent && each.checkVisibility({ visibilityProperty: true }));
  for (const each of [".sentence", ".worked", "[data-result]", ".question"]) if (seen(each)) leaks.add(each);
  if (document.querySelector(".plot .js-line, .sketch:not([hidden]) .curve:not([d=''])")) leaks.add("curve");
  requestAnimationFrame(look);
})()"""
RANGES = "['xaxis', 'yaxis'].map((axis) => document.querySelector('.plot').layout[axis].range)"


def number_box(page):
    return page.get_by_label("Your prediction, as a number")


def reveal(tab):
    tab.page.keyboard.press("PageDown")
    expect(tab.page.locator(".sentence")).to_be_visible()


def on_screen(page, shares, axes=".nsewdrag"):
    """The pixels for shares of the axes' width and height, from their lower left corner."""
    box = page.locator(axes).first.bounding_box()
    return [(box["x"] + across * box["width"], box["y"] + (1 - up) * box["height"]) for across, up in shares]


def drag_through(page, points):
    page.mouse.move(*points[0])
    page.mouse.down()
    for point in points[1:]:
        page.mouse.move(*point, steps=3)
    page.mouse.up()


def predicted(tab):
    return [trace for traces in tab.plotted().values() for trace in traces if trace["name"] == LABEL]


def test_a_link_opens_with_no_flash_of_the_result_and_one_press_shows_it_in_place(new_tab):
    tab = new_tab()
    page = tab.page
    page.add_init_script(WATCH)
    tab.open("scalar", **CURVE, predict=1)
    expect(page.locator(".ytick").first).to_be_visible()
    expect(tab.button("Save")).to_be_disabled()
    expect(page.locator(".save")).to_be_hidden()
    assert not re.search(r"\d|vanish", page.locator(".plot").get_attribute("aria-label"))

    tab.grab("w")(0.62)
    expect(page.locator(".stage.ahead")).to_be_visible()
    page.mouse.up()
    page.wait_for_function("() => !/w=0.5&/.test(document.querySelector('.stage').dataset.query)")
    assert not any(trace["y"] for trace in tab.settle().plotted()["gradient"])
    assert page.evaluate("[...leaks]") == []

    place, ranges = page.locator(".plot").bounding_box(), page.evaluate(RANGES)
    reveal(tab)
    assert tab.plotted() == computed("scalar", **tab.query)
    assert (page.locator(".plot").bounding_box(), page.evaluate(RANGES)) == (place, ranges)
    expect(page.locator(".question")).to_be_visible()
    page.wait_for_function("() => ['curve', '.sentence', '.worked', '.question'].every((each) => leaks.has(each))")


def test_going_back_from_a_question_does_not_show_its_answer_on_the_way(tab):
    page = tab.visit("scalar", guide=4, present=1, predict=1).page
    answer = page.locator(".sentence").text_content()
    page.evaluate("""() => {
      const sentence = document.querySelector(".sentence");
      window.shown = [];
      const note = () => sentence.closest(".board.veiled") || shown.push(sentence.textContent);
      new MutationObserver(note).observe(sentence.parentElement, { attributes: true, childList: true, subtree: true });
    }""")
    page.keyboard.press("PageUp")
    expect(page.locator(".sentence")).to_be_visible()
    expect(page.locator(".prediction")).to_be_hidden()
    assert (shown := page.evaluate("shown")) and answer not in shown


def test_a_film_keeps_every_still_hidden(tab):
    lesson, view = "unrolling", next(iter(views_of("unrolling").VIEWS))
    page = tab.visit(lesson, view=view, predict=1).page
    for _ in range(2):
        tab.button("Next step").click()
        tab.button("Previous step").click()
        tab.button("Previous step").click()
        expect(page.locator(".board :is([data-result], .sentence):visible, .worked p:visible")).to_have_count(0)
    tab.button("Show").click()
    expect(page.locator(".board [data-result]:visible").first).to_be_visible()


def test_the_gates_player_hides_its_values_and_answers(tab):
    views = views_of("gates").VIEWS
    query = next(
        query
        for query in ({**brief("gates"), "view": view} for view in views)
        if any(panel["kind"] == "player" for panel in board_of("gates", **query)["panels"])
    )
    page = tab.visit("gates", **query, predict=1).page
    page.get_by_label("Training", exact=True).fill("0")
    tab.button("Next step").click()
    assert all(len({*sum(trace["z"], [])}) == 1 for trace in tab.plotted()["heatmaps"])
    expect(page.locator(":is(.strip small, [data-now]):visible")).to_have_count(0)
    expect(page.locator(".strip b").first).to_be_visible()
    assert not re.search(r"\d\.\d", page.locator(".drawing").get_attribute("aria-label"))
    tab.button("Show").click()
    expect(page.locator("[data-now]").first).to_be_visible()
    assert all(len({*sum(trace["z"], [])}) > 1 for trace in tab.plotted()["heatmaps"])


def test_a_sketch_and_a_number_stay_on_the_axes_through_resizing_zoom_and_saving(tab):
    page = tab.visit("scalar", **CURVE, predict=1).page
    (left, right), (low, high) = page.evaluate(RANGES)
    drag_through(page, on_screen(page, [(0.1, 0.5), (0.5, 0.3), (0.9, 0.25)]))
    number_box(page).fill("1/32")
    reveal(tab)
    expect(number_box(page)).to_be_disabled()
    number, sketch = predicted(tab)
    assert number["y"] == pytest.approx([math.log10(1 / 32)] * 2)
    assert sketch["x"][-1] == pytest.approx(left + 0.9 * (right - left), abs=0.01 * (right - left))
    assert sketch["y"][-1] == pytest.approx(low + 0.25 * (high - low), abs=0.01 * (high - low))
    assert tab.plotted()["gradient"][2:] == computed("scalar", **CURVE)["gradient"]  # the result lies on top

    page.set_viewport_size({"width": 1000, "height": 800})
    page.wait_for_function("document.querySelector('.plot').layout.width < 1000")
    drag_through(page, on_screen(page, [(0.2, 0.8), (0.8, 0.1)]))
    expect(tab.button("Reset zoom")).to_be_visible()
    assert predicted(tab)[1] == sketch and predicted(tab)[0]["y"] == number["y"]
    saved = tab.save("gradient", "SVG").decode()
    assert f">{LABEL}<" in saved and f">{LABEL}: 1/32<" in saved


def test_a_sketch_and_a_number_lie_on_a_drawings_own_axes(tab):
    page = tab.visit("scalar", view="chain", w=0.5, steps=5, predict=1).page
    drag_through(page, on_screen(page, [(0.1, 0.5), (0.9, 0.7)], "[data-axes]"))
    number_box(page).fill("25%")
    lines = page.locator("[data-predicted] path")
    expect(lines).to_have_count(1)  # the scale is hidden, and so the number waits
    reveal(tab)
    level = lines.last.evaluate("(line) => line.getBBox().y")
    tops = page.locator("[data-part=bars] rect").evaluate_all("(bars) => bars.map((bar) => bar.getBBox().y)")
    assert level == pytest.approx(tops[3], abs=0.1)  # 0.5 × 0.5 reaches h₃
    assert f"{LABEL}: 25%" in tab.save("chain", "SVG").decode()


def test_a_number_that_cannot_be_read_gets_a_hint_and_stays_text(tab):
    page = tab.visit("scalar", **CURVE, predict=1).page
    place = page.locator(".plot").bounding_box()
    for typed, hint in {"<img src=x>": "Type one number", "3,325": "3325 or 3.325"}.items():
        number_box(page).fill(typed)
        number_box(page).press("Enter")
        expect(page.locator(".prediction [role=alert]")).to_contain_text(hint)
        assert not predicted(tab) and page.locator(".plot").bounding_box() == place
    number_box(page).fill("1e-400")
    expect(page.locator(".plot").get_by_text(f"{LABEL}: 1e-400 (below this axis)")).to_be_visible()
    tab.button("Clear your prediction").click()
    expect(page.locator(".plot").get_by_text(LABEL)).to_have_count(0)


def test_the_browser_reads_numbers_as_python_does(tab):
    chance = random.Random(0)
    pieces = [*"0123456789" * 2, *".,.,e-+/% ", "−", "×10^", "10", "⁻²", "½", "000", "=", "E", "'", "１"]
    texts = ["0,03", "3e-2", "1/32", "3%", "3.1×10⁻²", "10^-12", "12 500", "1.234,5", "1,048,576", "2*10**(-3)", "1/0"]
    texts += ["".join(chance.choices(pieces, k=chance.randint(1, 6))) for _ in range(3000)]
    read = tab.visit("scalar", **CURVE).page.evaluate(
        "async (texts) => {" + MODULE + """const { readNumber } = await load("predict/numbers.js");
          return texts.map((text) => { try { return readNumber(text).value } catch { return null } }) }""",
        texts,
    )  # fmt: skip
    assert read[:4] == pytest.approx([0.03, 0.03, 0.03125, 0.03]) and sum(map(bool, read)) > 500
    for text, value in zip(texts, read, strict=True):
        try:
            assert value == pytest.approx(read_number(text), rel=1e-12, abs=1e-300), text
        except ValueError:
            assert value is None or math.isinf(value), text  # a log axis has a place for what float64 cannot hold


def test_a_choice_is_marked_after_the_reveal_and_a_saved_prediction_comes_back(tab):
    page = tab.visit("scalar", **CURVE).page
    choices = [{"html": "About half", "right": False}, {"html": "About <i>3%</i>", "right": True}]
    page.evaluate(
        "async ([drawn, choices]) => {" + MODULE + """
          const [{ Board }, { Prediction }] = await Promise.all([load("board.js"), load("predict/prediction.js")]);
          const board = new Board(document.body);
          window.prediction = new Prediction(board, (value) => (window.saved = JSON.stringify(value)));
          window.bench = document.body.appendChild(document.createElement("div"));
          Object.assign(bench, { id: "bench", style: "position: fixed; inset: 0; z-index: 9999999; --height: 400px" });
          bench.append(prediction.root, board.root);
          prediction.begin({ choices });
          board.show(drawn, "view");
          window.chart = board.panels.get("gradient") }""",
        [board_of("scalar", **CURVE), choices],
    )  # fmt: skip
    bar = page.locator("#bench .prediction")
    result = charts_of(board_of("scalar", **CURVE))["gradient"]["data"][0]["line"]["color"]
    colour = "stroke: rgb({}, {}, {})".format(*bytes.fromhex(result[1:]))
    assert colour not in page.evaluate("chart.svg()") and len(page.evaluate("chart.rows()")) == 1
    bar.get_by_role("button", name="About half").click()
    number_box(bar).fill("0,4")
    size = bar.get_by_role("button", name="About 3%").bounding_box()
    expect(bar.locator(".right, .wrong")).to_have_count(0)

    page.evaluate("(choices) => (prediction.end(), prediction.begin({ choices, saved: JSON.parse(saved) }))", choices)
    assert colour in page.evaluate("prediction.reveal(), chart.svg()")
    expect(bar.get_by_role("button", name="About half (wrong)")).to_be_disabled()
    expect(bar.get_by_role("status")).to_contain_text("not")
    assert bar.get_by_role("button", name="About 3% (right)").bounding_box() == size
    assert json.loads(page.evaluate("saved")) == {"choice": "About half", "number": "0,4"}
    page.evaluate("chart.close(), bench.remove()")


def test_on_a_phone_a_finger_sketches_only_once_the_pen_is_taken(new_tab):
    tab = new_tab(width=390, height=844, has_touch=True, is_mobile=True)
    page = tab.open("scalar", **CURVE, predict=1).page
    screen = tab.context.new_cdp_session(page)

    def swipe():
        """Leftwards, since Chromium may take a swipe to the right for Back."""
        page.locator(".plot").scroll_into_view_if_needed()
        for kind, (x, y) in zip(["Start", "Move", "Move"], on_screen(page, [(0.9, 0.8), (0.5, 0.7), (0.1, 0.7)])):  # noqa: B905
            screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": [{"x": x, "y": y}]})
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    assert page.locator(".prediction").bounding_box()["height"] < 35
    assert (
        page.locator(".st-key-press-add").bounding_box()["y"] == page.locator(".st-key-press-pin").bounding_box()["y"]
    )
    assert tab.bottom('[class*="st-key-present-"]') < tab.bottom(".st-key-press-add") + 10
    swipe()
    tab.button("Sketch").tap()
    swipe()
    expect(page.locator(".plot").get_by_text(LABEL)).to_be_visible()
    assert len(predicted(tab)) == 1


def draft(page):
    return page.evaluate("JSON.parse(localStorage['rnnviz-draft']).steps.map(({ title, link }) => [title, link])")


def test_add_to_lecture_takes_what_is_on_screen_even_straight_after_a_move(tab):
    page = tab.visit("scalar", guide=2).page
    page.evaluate("localStorage.clear()")
    tab.button("Add to lecture").click()
    expect(page.locator(".added")).to_contain_text("step 1")
    expect(page.locator(".added a")).to_have_attribute("href", "lecture#edit=1")
    add = tab.button("Add to lecture").bounding_box()
    tab.grab("w")(0.3)
    page.mouse.up()
    page.mouse.click(add["x"] + 9, add["y"] + 9)
    expect(page.locator(".added")).to_contain_text("step 2")
    (title, unchanged), (other_title, moved) = draft(page)
    assert title == guide_of("scalar").steps[1].title and other_title.startswith(LESSONS["scalar"].label)
    assert urlsplit(moved).path == "/scalar" and "guide=2" in unchanged and "guide" not in moved
    assert dict(parse_qsl(urlsplit(moved).query))["w"] == tab.slider("w").get_attribute("aria-valuetext") != "1.5"

    page.evaluate("localStorage['rnnviz-draft'] = JSON.stringify({ version: 99 })")
    tab.button("Add to lecture").click()
    expect(page.locator(".added")).to_contain_text("Not added. A newer rnnviz")
    page.evaluate("localStorage.clear()")
    tab.button("Close").click()


def test_share_offers_the_link_with_the_answer_hidden(tab):
    page = tab.visit("scalar", **CURVE).page
    tab.button("Share").click()
    codes = page.get_by_role("dialog").locator("code:not(p code)")
    expect(codes.first).not_to_contain_text("predict")
    page.get_by_text("Hide the answer").click()
    expect(codes).to_contain_text(["predict=1", "predict=1"])
    page.goto(codes.first.inner_text())
    expect(tab.settle().button("Show")).to_be_visible()
    expect(page.locator(".sentence")).to_be_hidden()
