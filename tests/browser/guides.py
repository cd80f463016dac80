"""Opens a guide's steps on each kind of screen, and lists what could not be read there.

`python -m tests.browser.guides FOLDER LESSON …` also saves a screenshot of each. A lesson may be written as
`flow:2,3` for some of its steps, or as `"flow?view=length"` for a link. `--all` adds the other screens and dark mode.
"""

import argparse
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl

from rnnviz.lectures.guides import guide_of
from tests.browser.tab import Tab
from tests.servers import chromium, serving

LEGIBILITY = (Path(__file__).parent / "legibility.js").read_text("utf-8")
# The board has the height that the window leaves it, and each chart the size of its place.
AT_REST = """async () => {
  const sizes = () => [...document.querySelectorAll(".board, .canvas, .prose")].map((each) => each.offsetHeight).join();
  const before = sizes();
  await document.fonts.ready;
  for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
  const fits = ({ layout, parentElement: box }) => layout.width == box.clientWidth && layout.height == box.clientHeight;
  const drawn = !document.querySelector(".sketch:not([hidden])") && [...document.querySelectorAll(".plot")].every(fits);
  return drawn && before === sizes();
}"""


class Screen(NamedTuple):
    name: str
    width: int
    height: int
    present: bool = False
    theme: str = "light"


LAPTOP, PHONE = Screen("laptop", 1280, 720), Screen("phone", 390, 844, theme="dark")
PROJECTOR = Screen("projector", 1280, 720, present=True)
USUAL = [LAPTOP, PHONE, PROJECTOR]
SIZES = [LAPTOP, PHONE, Screen("large", 1920, 1080), PROJECTOR, Screen("large-projector", 1920, 1080, present=True)]
ALL = [each._replace(name=f"{each.name}-{theme}", theme=theme) for each in SIZES for theme in ("light", "dark")]


def come_to_rest(page):
    while not page.evaluate(AT_REST):
        pass


def faults_on(tab, screen):
    page = tab.page
    page.set_viewport_size({"width": screen.width, "height": screen.height})
    page.emulate_media(color_scheme=screen.theme)
    ink = "getComputedStyle(document.querySelector('.board')).color.match(/\\d+/)[0]"
    page.wait_for_function(f"({ink} > 128) === {'true' if screen.theme == 'dark' else 'false'}")
    for pause in (0, 500, 2000):  # a fault that lasts; Streamlit removes the last step's controls a moment late
        page.wait_for_timeout(pause)
        come_to_rest(page)
        if not (faults := page.evaluate(LEGIBILITY, 18 if screen.present else 12)):
            break
    return faults


def tour(tab, lesson, links, screens):
    """Yields each link's name, a screen and its faults, while the tab shows it."""
    for present in sorted({screen.present for screen in screens}):
        for name, query in links.items():
            tab.visit(lesson, **query, **({"present": 1} if present else {}))
            for screen in screens:
                if screen.present == present:
                    yield name, screen, faults_on(tab, screen)


def steps_of(lesson):
    return {str(number): {"guide": number} for number in range(1, len(guide_of(lesson).steps) + 1)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("lessons", nargs="+")
    parser.add_argument("--all", action="store_true")
    given = parser.parse_args()
    with serving(RNNVIZ_PREPARE="off") as server, chromium() as browser:
        tab = Tab(browser, server.url)
        tab.context.set_default_timeout(240_000)
        for at, wanted in enumerate(given.lessons):
            (lesson, _, numbers), query = wanted.partition("?")[0].partition(":"), wanted.partition("?")[2]
            links = {name: link for name, link in steps_of(lesson).items() if not numbers or name in numbers.split(",")}
            links = {f"link{at}": dict(parse_qsl(query))} if query else links
            for name, screen, faults in tour(tab, lesson, links, ALL if given.all else USUAL):
                path = given.folder / f"{lesson}-{name}-{screen.name}.png"
                if screen.width < 800 or (screen.width, name, screen.present) == (1280, "1", False):
                    tab.page.set_viewport_size({"width": screen.width, "height": 1800})
                    faults_on(tab, screen._replace(height=1800))
                    tab.page.screenshot(path=path.with_stem(path.stem + "-whole" * (screen.width > 800)))
                if screen.width > 800:
                    faults_on(tab, screen)
                    tab.page.screenshot(path=path)
                print(path, *faults[:12], *tab.faults, sep="\n    ", flush=True)
                tab.faults.clear()
        print(*(line for line in server.log().splitlines() if "Error" in line or "File " in line), sep="\n")


if __name__ == "__main__":
    main()
