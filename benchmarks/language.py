"""How far the language page lags behind a typist who enters 200 characters, ten a second.

    python -m benchmarks.language

Each key is timed to the end of the first frame that shows it. The baseline is a Streamlit page with no model, whose
text box reports each key. Exits with 1 if the last key, or more than one in twenty, takes longer than the target.
"""

import sys

import numpy as np

from benchmarks.browser import plain_page, report
from rnnviz.lessons.language.views import VIEWS
from tests.browser.tab import Tab
from tests.servers import chromium, serving

TARGET_MS, KEYS, MS_A_KEY = 400, 200, 100
LINE = 'if name not in ("Ada", "Alan"): raise KeyError(max(len(name), 3)); '
STOPWATCH = """() => {
  const pressed = [];
  window.lags = [];
  addEventListener("beforeinput", (event) => pressed.push(event.timeStamp), true);
  const shown = () => {
    const stage = document.querySelector(".stage");
    if (stage) return stage.dataset.typed?.length ?? 0;
    return Number(document.querySelector("#echo")?.dataset.length ?? 0);
  };
  const look = () => {
    const length = shown();
    setTimeout(() => {
      while (lags.length < length) lags.push(performance.now() - pressed[lags.length]);
    });
    requestAnimationFrame(look);
  };
  look();
}"""


def typing(tab: Tab, name: str, target: int | None) -> bool:
    box = tab.page.get_by_role("textbox", name="Text", exact=True)
    box.click()
    tab.page.evaluate(STOPWATCH)
    box.press_sequentially((f"{name} {LINE * 3}")[:KEYS], delay=MS_A_KEY)  # a text that is in no cache
    tab.page.wait_for_function(f"lags.length === {KEYS}", polling=100)
    lags = tab.page.evaluate("lags")
    report(f"{name}: median key to redraw", np.median(lags), "ms")
    nearly_all = report(f"{name}: 95th percentile", np.percentile(lags, 95), "ms", target)
    return report(f"{name}: the last key", lags[-1], "ms", target) and nearly_all


def main() -> int:
    with chromium() as browser:
        with plain_page("plain_typing.py") as server:
            tab = Tab(browser, server.url)
            typing(tab.go(""), "Baseline", None)
            tab.context.close()
        with serving(RNNVIZ_PREPARE="off") as server:
            tab = Tab(browser, server.url)
            typed = [view for view in VIEWS if view != "embedding"]  # which has no text
            held = [typing(tab.open("language", view=view), view, TARGET_MS) for view in typed]
    return int(not all(held))


if __name__ == "__main__":
    sys.exit(main())
