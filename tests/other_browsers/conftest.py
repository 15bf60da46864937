"""Chromium, Firefox and WebKitGTK behind one small interface. `make browsers` runs these tests."""

import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.webkitgtk.service import Service as WebKitService

from scripts.test_tools import CHROMEDRIVER, CHROMIUM, FIREFOX, GECKODRIVER, WEBKIT, XVFB
from tests.support.browser import LOOPBACK_ONLY


class Browser:
    def __init__(self, driver):
        self.driver = driver
        self.run = driver.execute_script
        self.open = driver.get

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def click(self, selector):
        self.find(selector).click()


@contextmanager
def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = str(CHROMIUM.require())
    options.accept_insecure_certs = True
    for argument in ("--headless", "--no-sandbox", "--disable-gpu", *LOOPBACK_ONLY):
        options.add_argument(argument)
    with webdriver.Chrome(options, webdriver.ChromeService(str(CHROMEDRIVER.require()))) as driver:
        yield driver


@contextmanager
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = str(FIREFOX.require().resolve())
    options.accept_insecure_certs = True
    options.add_argument("--headless")
    # No name resolves, so the browser's own calls home go nowhere.
    options.set_preference("network.dns.disabled", True)
    options.set_preference("network.proxy.type", 0)
    service = webdriver.FirefoxService(str(GECKODRIVER.require()))
    with webdriver.Firefox(options, service) as driver:
        yield driver


@contextmanager
def webkit():
    options = webdriver.WebKitGTKOptions()
    options.binary_location = str(next(Path("/usr/lib").glob("*/webkit2gtk-4*/MiniBrowser")))
    options.accept_insecure_certs = True
    options.add_argument("--automation")
    with virtual_screen() as display:
        environment = os.environ | {"DISPLAY": display, "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
        service = WebKitService(str(WEBKIT.require()), env=environment)
        with webdriver.WebKitGTK(options, service) as driver:
            yield driver


@contextmanager
def virtual_screen():
    command = [
        XVFB.require(),
        "-displayfd",
        "1",
        "-screen",
        "0",
        "1400x1000x24",
        "-nolisten",
        "tcp",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as screen:
        try:
            yield f":{screen.stdout.readline().strip()}"
        finally:
            screen.terminate()


@pytest.fixture(scope="session", params=[chromium, firefox, webkit], ids=lambda it: it.__name__)
def any_browser(request):
    with request.param() as driver:
        driver.set_window_size(1280, 800)
        yield Browser(driver)
