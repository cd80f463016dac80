"""One browser tab on the app, driven as a visitor would drive it."""

import csv
import io
import json
from urllib.parse import parse_qsl, urlencode, urlsplit

from rnnviz.serving.scene import Scene
from tests.every_lesson import board_of, charts_of, numbers_of

SETTLED = """(wanted) => {
  const stage = document.querySelector('.stage[data-state="done"]:not(.stale)');
  const shown = new URLSearchParams(stage?.dataset.query);
  const matches = Object.entries(wanted).every(([name, value]) => shown.get(name) === value);
  const drawn = [...document.querySelectorAll('.plot')].every((plot) => plot.querySelector('.main-svg'));
  const busy = document.querySelector('.stApp:not([data-test-script-state="notRunning"]), .sketch:not([hidden])');
  return matches && drawn && !busy && stage?.querySelector(".panels > *");
}"""
FORWARD = "(url) => (history.pushState({}, '', url), dispatchEvent(new PopStateEvent('popstate')))"
SHOWS = """([view, query, guide, present]) => {
  const shown = document.querySelector(".stage")?.dataset;
  return shown?.view === view && shown.query === query && shown.guide === `${guide}` && shown.present === `${present}`;
}"""
NO_SKETCH = "!document.querySelector('.sketch:not([hidden])')"
PLOTTED = """() => JSON.stringify(Object.fromEntries([...document.querySelectorAll(".chart")].map((chart) =>
  [chart.dataset.panel, chart.querySelector(".plot").data.map(({ name, x, y, z }) => ({ name, x, y, z }))])))"""


class Tab:
    def __init__(self, browser, url, width=1280, height=720, **options):
        self.url = url
        self.context = browser.new_context(
            viewport={"width": width, "height": height}, **{"reduced_motion": "reduce", **options}
        )
        self.context.set_default_timeout(60_000)
        self.page = self.context.new_page()
        self.faults = []  # console errors, and requests to other hosts
        self.page.on("console", lambda message: message.type == "error" and self.faults.append(message.text))
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("request", self._note_request)
        self.page.on("websocket", self._note_request)

    def _note_request(self, request):
        if urlsplit(request.url).hostname not in (None, "127.0.0.1"):
            self.faults.append(f"asked {request.url}")

    def go(self, lesson, **query):
        self.page.goto(f"{self.url}/{lesson}?{urlencode(query)}".removesuffix("?"))
        return self

    def open(self, lesson, **query):
        """With no query it opens the lesson's defaults. `go` opens the bare link, and so the guide."""
        return self.go(lesson, **(query or Scene.opening(lesson).query())).settle()

    def visit(self, lesson, **query):
        """As `open`, but as the browser's own Forward button would, with no new page load."""
        if not self.page.url.startswith(self.url):
            return self.open(lesson, **query)
        query = query or Scene.opening(lesson).query()
        scene = Scene.linked(lesson, {name: str(value) for name, value in query.items()})[0]
        shown = [f"{lesson}-{scene.view}", urlencode(scene.content.query()), scene.guide, scene.present]
        if self.page.evaluate(SHOWS, shown):  # nothing would tell when the answer has come
            return self.open(lesson, **query)
        self.page.evaluate(FORWARD, f"{self.url}/{lesson}?{urlencode(query)}".removesuffix("?"))
        self.page.wait_for_function(SHOWS, arg=shown)
        return self.settle()

    def settle(self, **settings):
        """Wait for the finished board. A setting given as None has to be at its default."""
        self.page.wait_for_function(SETTLED, arg={name: value and str(value) for name, value in settings.items()})
        return self

    @property
    def lesson(self):
        return urlsplit(self.page.url).path.rpartition("/")[2]

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.page.url).query))

    def plotted(self):
        self.page.wait_for_function(NO_SKETCH)
        charts = json.loads(self.page.evaluate(PLOTTED), parse_int=float)  # JavaScript writes 1e17 as digits
        return {name: numbers_of(traces) for name, traces in charts.items()}

    def trace(self, panel, name):
        return next(trace for trace in self.plotted()[panel] if trace["name"] == name)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def slider(self, setting):
        return self.page.locator(f".st-key-control-{setting} input[type=range]")

    def type_value(self, setting, text):
        box = self.page.locator(f".st-key-control-{setting} input[type=text]").first  # two, while it is replaced
        box.fill(str(text))
        box.press("Enter")

    def grab(self, setting):
        """Press on a slider's thumb. Returns a function that drags it to a share of the track."""
        control = self.page.locator(f'.st-key-control-{setting} [data-testid="stSlider"]')
        thumb = self.slider(setting).locator("xpath=../..")
        control.hover()
        grip, track = thumb.bounding_box(), thumb.locator("xpath=..").bounding_box()
        level = grip["y"] + grip["height"] / 2
        self.page.mouse.move(grip["x"] + grip["width"] / 2, level)
        self.page.mouse.down()
        return lambda share: self.page.mouse.move(track["x"] + share * track["width"], level)

    def open_files(self):
        opener = self.page.get_by_role("button", name="Your files")
        if opener.get_attribute("aria-expanded") != "true":
            opener.click()
        self.page.get_by_text("A reload forgets them").wait_for()

    def upload(self, slot, name, content):
        self.open_files()
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        self.page.locator(f'[class*="st-key-upload-{slot}-"] input[type=file]').set_input_files(file)

    def download(self, target):
        with self.page.expect_download() as download:
            target.click()
        return download.value.path().read_bytes()

    def save(self, panel, kind):
        section = self.page.locator(f"[data-panel={panel}]")
        section.locator("summary").click()
        return self.download(section.get_by_role("button", name=kind))

    def saved_rows(self, panel):
        return list(csv.reader(io.StringIO(self.save(panel, "CSV").decode("utf-8-sig"))))

    def bottom(self, selector):
        box = self.page.locator(selector).bounding_box()
        return box["y"] + box["height"]


def computed(lesson, **query):
    """What `Tab.plotted` should give, worked out in this process."""
    return {name: numbers_of(chart["data"]) for name, chart in charts_of(board_of(lesson, **query)).items()}
