"""Starts Firefox or WebKit under WebDriver, with its downloads going to a folder."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from selenium import webdriver

from tests.servers import lacking

# geckodriver itself turns off updates, telemetry, safe browsing and the other first-run traffic.
FIREFOX_PREFERENCES = {
    "browser.download.alwaysOpenPanel": False,
    "browser.download.folderList": 2,
    "browser.download.viewableInternally.enabledTypes": "",  # or a saved SVG would open in a new tab
    "network.dns.disabled": True,  # no name is looked up
    "network.proxy.type": 0,
    "network.trr.mode": 5,
}


def program(name):
    return shutil.which(name) or lacking(f"These tests need {name} on PATH. .ci/run installs it on Debian.")


@contextmanager
def firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr") or program("firefox")
    options.add_argument("-headless")
    for name, value in {**FIREFOX_PREFERENCES, "browser.download.dir": str(downloads)}.items():
        options.set_preference(name, value)
    # Given the driver's path, Selenium downloads nothing and reports nothing.
    service = webdriver.FirefoxService(program("geckodriver"))
    with webdriver.Firefox(options, service) as driver:
        driver.set_window_size(1280, 900)
        yield driver


@contextmanager
def virtual_screen():
    command = [program("Xvfb"), "-displayfd", "1", "-screen", "0", "1280x1400x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as screen:
        try:
            yield f":{screen.stdout.readline().strip()}"
        finally:
            screen.terminate()


@contextmanager
def webkit(downloads):
    """WebKitGTK's own small browser. It has no headless mode."""
    options = webdriver.WebKitGTKOptions()
    driver_path, browser = program("WebKitWebDriver"), next(Path("/usr/lib").glob("*/webkit2gtk-4.1/MiniBrowser"))
    options.binary_location = str(browser)
    options.add_argument("--automation")
    with virtual_screen() as display:
        environment = {"DISPLAY": display, "GDK_BACKEND": "x11", "HOME": str(downloads)}  # it saves to its home
        service = webdriver.WebKitGTKService(driver_path, env=os.environ | environment)
        with webdriver.WebKitGTK(options, service) as driver:
            driver.set_window_size(1280, 1300)  # tall, since each download adds a row above the page
            yield driver
