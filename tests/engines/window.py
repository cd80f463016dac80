"""A WebDriver window on the app, driven as a visitor would drive it."""

import json
from urllib.parse import parse_qsl, urlencode, urlsplit

from selenium.common import ElementClickInterceptedException, StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from tests.browser.tab import NO_SKETCH, PLOTTED, SETTLED
from tests.every_lesson import numbers_of

PATIENCE = 60  # seconds
PASSING = (ElementClickInterceptedException, StaleElementReferenceException)  # while the page is being redrawn


class Window:
    def __init__(self, driver, url, downloads):
        self.driver, self.url, self.downloads = driver, url, downloads
        self.faults = []

    def call(self, function, *arguments):
        return self.driver.execute_script(f"return ({function})(...arguments)", *arguments)

    def until(self, condition):
        return WebDriverWait(self.driver, PATIENCE, 0.2, PASSING).until(lambda _: condition())

    def take_faults(self):
        """What went wrong since it was last asked."""
        faults, self.faults = self.faults + self.call("() => window.faults?.splice(0) ?? []"), []
        return faults

    def go(self, url):
        self.faults = self.take_faults()
        self.driver.get(url)

    def open(self, lesson, **query):
        self.go(f"{self.url}/{lesson}?{urlencode(query)}")
        return self.settle()

    def is_settled(self, **settings):
        return self.call(f"(wanted) => Boolean(({SETTLED})(wanted))", settings)

    def settle(self, **settings):
        self.until(lambda: self.is_settled(**settings))
        return self

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.driver.current_url).query))

    def plotted(self):
        self.until(lambda: self.call(f"() => {NO_SKETCH}"))
        charts = json.loads(self.call(PLOTTED), parse_int=float)
        return {name: numbers_of(traces) for name, traces in charts.items()}

    def find(self, selector):
        return self.until(lambda: self.driver.find_element(By.CSS_SELECTOR, selector))

    def text(self, selector):
        return self.call("(selector) => document.querySelector(selector)?.textContent", selector)

    def sentence(self):
        """As HTML, as the server wrote it."""
        return self.call("() => document.querySelector('.sentence').shownHtml")

    def click(self, label, within="body"):
        path = f".//*[self::button or self::label][normalize-space()='{label}' or @aria-label='{label}']"

        def click_if_shown():
            shown = [each for each in self.find(within).find_elements(By.XPATH, path) if each.is_displayed()]
            return shown and not shown[0].click()

        self.until(click_if_shown)

    def actions(self):
        return ActionChains(self.driver, duration=0)

    def press(self, *keys):
        self.actions().send_keys(*keys).perform()

    def control(self, key):
        self.actions().key_down(Keys.CONTROL).send_keys(key).key_up(Keys.CONTROL).perform()

    def downloaded(self, name):
        """Waits for the whole file. Until then it is missing or empty, with the download beside it."""
        path = self.downloads / name
        self.until(lambda: path.exists() and path.stat().st_size and not list(self.downloads.glob("*.part")))
        return path.read_bytes()
