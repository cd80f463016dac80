"""The main jobs in Firefox and WebKit. Each link names its view and the settings that its test relies on."""

import csv
import io
from urllib.parse import parse_qsl, urlencode, urlsplit
from xml.etree import ElementTree

import pytest
from PIL import Image
from playwright.sync_api import expect
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By

import rnnviz
from rnnviz import export
from tests.browser.tab import computed
from tests.engines.watched import watched
from tests.every_lesson import board_of, scene_of

SCALAR = {"view": "distance", "w": 0.5, "steps": 20, "activation": "linear"}
COPY = "[role=dialog] [data-testid=stCode]"
# Inside the dialog, which keeps the focus to itself.
ADD_BOX = """() => {
  window.box?.remove();
  window.box = document.querySelector("[role=dialog]").appendChild(document.createElement("textarea"));
  box.focus();
}"""


def test_each_kind_of_error_is_noticed(window):
    run = '(textContent) => void document.head.append(Object.assign(document.createElement("script"), { textContent }))'
    errors = 'console.error("logged"); Promise.reject("rejected"); fetch("_rnnviz/assets/no/file.js"); throw "thrown"'
    window.open("scalar", **SCALAR).call(run, errors)
    window.until(lambda: window.call("() => faults.length") >= 4)
    faults = window.take_faults()
    assert len(faults) == 4 and all(word in str(faults) for word in ("logged", "rejected", "404", "thrown"))


def test_the_chart_follows_a_drag_and_the_link_follows_its_release(window):
    before = window.open("scalar", **SCALAR).query
    slider = window.find(".st-key-control-w input[type=range]")
    window.actions().click_and_hold(slider.find_element(By.XPATH, "../..")).perform()

    def drawn_weight():
        return 10 ** next(each for each in window.plotted()["gradient"] if each["name"] == "gradient")["y"][1]

    def thumb():
        return float(slider.get_dom_attribute("aria-valuetext"))

    for _ in range(2):  # until the release, the chart is that of the nearest stop, and stops are 0.1 apart
        earlier = thumb()
        window.actions().move_by_offset(15, 0).move_by_offset(15, 0).perform()
        window.until(lambda earlier=earlier: thumb() > earlier + 0.1 and abs(drawn_weight() - thumb()) < 0.051)
    w = thumb()
    assert window.query == before
    window.actions().release().perform()
    window.until(lambda: window.query != before)
    assert window.settle(**window.query).plotted() == computed("scalar", **SCALAR | {"w": w})
    assert scene_of("scalar", **window.query).settings.w == w


def test_a_typed_number_and_a_typed_text_reach_the_chart_and_the_link(window):
    window.open("scalar", **SCALAR).find(".st-key-control-w input[type=text]").click()
    window.control("a")
    window.press("-1.25", Keys.ENTER)
    assert window.settle(w="-1.25").plotted() == computed("scalar", **SCALAR | {"w": -1.25})

    text = "x = (1, <b>"
    window.open("language", view="next", text="x").find(".st-key-controls input[type=text][value=x]").click()
    window.press(Keys.END, text[1:])
    assert window.settle(text=text).sentence() == board_of("language", view="next", text=text)["sentence"]
    window.until(lambda: window.query["text"] == text)


def test_playback_steps_and_plays_through_the_computed_gates(window):
    settings = {"task": "hold", "cell": "lstm", "sequence": "a..?", "updates": 20, "seeds": 1}
    gates = rnnviz.run("gates", **settings).activations
    window.open("gates", view="inside", **settings).until(lambda: window.text(".age") == "20 updates")

    def assert_at(step):
        window.until(lambda: f"step {step}," in window.text("[data-panel=diagram] h2"))
        unit = window.find("select[aria-label=Unit]").get_property("selectedIndex")
        shown = float(window.text("[data-now=forget]").replace("−", "-"))
        assert shown == pytest.approx(gates["forget"][-1, step - 1, unit], abs=0.00501)

    window.find(".strip span").click()
    assert_at(1)
    window.click("Next step")
    assert_at(2)
    window.click("Play")
    assert_at(4)


def test_a_film_plays_to_its_last_still(window):
    query = {"view": "steps", "sequence": "abc"}
    (film,) = (panel for panel in board_of("recurrence", **query)["panels"] if panel["kind"] == "film")
    window.open("recurrence", **query).find(".film input").send_keys(Keys.HOME)
    window.until(lambda: window.sentence() == film["stills"][0]["sentence"])
    window.click("Play")
    window.until(lambda: window.sentence() == film["stills"][-1]["sentence"])


def test_presenter_mode_fills_the_screen_and_follows_a_clicker(window):
    def type_size():
        return window.call("() => parseFloat(getComputedStyle(document.querySelector('.sentence')).fontSize)")

    def slide():
        return window.call("() => [document.querySelector('h1')?.textContent, location.search].join()")

    def shows_its_link():
        query = scene_of("scalar", **window.query).content.query()
        return window.is_settled(**query) and window.plotted() == computed("scalar", **query)

    window.open("scalar", **SCALAR)
    usual = type_size()
    window.click("Present")
    window.until(lambda: "present" in window.query and shows_its_link() and type_size() > usual)
    assert not window.find("[data-testid=stHeader]").is_displayed()
    slides = [slide()]
    for key in (Keys.PAGE_DOWN, Keys.ARROW_RIGHT):
        window.press(key)
        window.until(lambda: slide() != slides[-1] and shows_its_link())
        slides.append(slide())
    window.press(Keys.PAGE_UP)
    window.until(lambda: slide() == slides[1] and shows_its_link())


def assert_is_link_and_frame(copied, address):
    link, frame = copied
    assert link.startswith(f"{address}/scalar?")
    assert scene_of("scalar", **dict(parse_qsl(urlsplit(link).query))) == scene_of("scalar", **SCALAR)
    assert ElementTree.fromstring(frame).get("src") == f"{link}&embed=true"


def test_the_link_and_the_frame_are_copied_on_plain_http(window):
    assert not window.open("scalar", **SCALAR).call("() => isSecureContext")
    window.click("Share")
    window.until(lambda: len(window.driver.find_elements(By.CSS_SELECTOR, f"{COPY} button")) == 2)
    copied = []
    for block in window.driver.find_elements(By.CSS_SELECTOR, COPY):
        button = block.find_element(By.TAG_NAME, "button")
        window.until(
            lambda b=block, button=button: window.actions().move_to_element(b).perform() or button.is_displayed()
        )
        button.click()
        window.call(ADD_BOX)
        window.control("v")
        copied.append(window.until(lambda: window.call("() => box.value")))
    assert_is_link_and_frame(copied, window.url)


def test_chromium_copies_them_on_plain_http_too(browser, plain_http):
    with browser.new_context() as context:
        page, copied = context.new_page(), []
        page.goto(f"{plain_http}/scalar?{urlencode(SCALAR)}")
        page.get_by_role("button", name="Share", exact=True).click(timeout=90_000)
        expect(page.locator(f"{COPY} button")).to_have_count(2)
        for block in page.locator(COPY).all():
            block.hover()
            block.locator("button").click()
            page.evaluate(ADD_BOX)
            page.keyboard.press("ControlOrMeta+v")
            copied.append(page.evaluate("box.value"))
        assert page.evaluate("[isSecureContext, faults]") == [False, []]
    assert_is_link_and_frame(copied, plain_http)


def test_a_chart_saves_as_svg_png_and_csv(window):
    (curve,) = (each for each in window.open("scalar", **SCALAR).plotted()["gradient"] if each["name"] == "gradient")

    def saved(kind):
        window.find("[data-panel=gradient] summary").click()
        window.click(kind.upper(), within="[data-panel=gradient]")
        return window.downloaded(f"rnnviz-scalar-distance-gradient.{kind}")

    assert ElementTree.fromstring(saved("svg")).findall(".//{*}path[@class='js-line']")
    picture = Image.open(io.BytesIO(saved("png")))
    darkest, lightest = picture.convert("L").getextrema()
    assert picture.size == (1920, 1080) and darkest < 50 and lightest == 255
    rows = csv.reader(io.StringIO(saved("csv").decode("utf-8-sig")))
    assert [float(row[2]) for row in rows if row[0] == "gradient"] == curve["y"]


def test_a_view_saves_as_a_script_and_as_a_page_that_opens_from_disk(window, tmp_path):
    plotted, sentence = window.open("scalar", **SCALAR).plotted(), window.sentence()
    window.click("Save")
    window.click("A Python script for these settings")
    script = export.as_script("scalar", scene_of("scalar", **SCALAR).settings)
    assert window.downloaded("rnnviz-scalar.py").decode() == script
    window.click("This view as one HTML file")
    (tmp_path / "saved.html").write_text(watched(window.downloaded("rnnviz-scalar.html").decode()), "utf-8")
    window.go((tmp_path / "saved.html").as_uri())
    window.find(".main-svg")
    assert (window.plotted(), window.sentence()) == (plotted, sentence)
