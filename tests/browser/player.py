"""A tab on the lecture player, whether a server or a published site is behind it."""

from tests.browser.tab import Tab

AT_STEP = """(step) => {
  const lecture = document.querySelector(".lecture");
  if (!lecture || (step && lecture.dataset.step !== `${step}`)) return false;
  const drawn = [...lecture.querySelectorAll(".plot")].every((plot) => plot.querySelector(".main-svg"));
  const done = lecture.querySelector('.stage[data-state="done"]:not(.stale)');
  return lecture.matches(".slide") || (done && drawn && !lecture.querySelector(".sketch:not([hidden])"));
}"""


class PlayerTab(Tab):
    """`url` is that of the player's page."""

    def play(self, address="", step=None):
        self.page.goto("about:blank")
        self.page.goto(f"{self.url}#{address}")
        return self.at(step)

    def at(self, step=None):
        self.page.wait_for_function(AT_STEP, arg=step)
        return self

    def open_file(self, text, name="week.md"):
        self.page.goto(f"{self.url}#")
        content = text if isinstance(text, bytes) else text.encode()
        self.page.get_by_label("A lecture file").set_input_files({"name": name, "mimeType": "", "buffer": content})
        return self

    def click_on(self, step, key="PageDown"):
        """Presses the clicker, which should lead to this step."""
        self.page.keyboard.press(key)
        return self.at(step)

    @property
    def veiled(self):
        return self.page.locator(".lecture").get_attribute("data-veiled") == "true"

    @property
    def card(self):
        return self.page.locator(".guide .prose")

    @property
    def sentence(self):
        return self.page.locator(".lecture .sentence")

    def slider(self, setting):
        return self.page.locator(f'[data-control="{setting}"] input')
