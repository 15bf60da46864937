"""Every task runs alike in the three browser engines."""

import re

import pytest
from PIL import Image
from selenium.webdriver import ActionChains, Keys

from app.study.templates import TEMPLATES
from tests.support.servers import Server, wait_until
from tests.support.topology import Caddy
from tests.support.tour import MISFITS, brief_template, tour

CONTROLS_ARE_IN_VIEW = """
return document.querySelector(".panel").getBoundingClientRect().bottom <= innerHeight"""


def text_of(browser, selector):
    return browser.run(f"return document.querySelector('{selector}')?.textContent")


@pytest.mark.parametrize("template", TEMPLATES)
def test_each_template_runs_from_consent_to_the_last_page(any_browser, template, tmp_path):
    with Server(tmp_path, brief_template(template, tmp_path)) as server:
        any_browser.open(server.test_link)
        for screen in tour(any_browser, server):
            assert any_browser.run(MISFITS) == [], screen
            assert screen != "answering" or any_browser.run(CONTROLS_ARE_IN_VIEW)
        assert server.rows("SELECT stage, departure FROM participants") == [("complete", None)]


def test_keys_a_drag_the_instructions_and_a_reload_do_what_they_should(any_browser, serve):
    browser, server = any_browser, serve("dogs = 1\nmax_steps = 3\nquiz = []")
    browser.open(f"{server.test_link}&condition=q0.9")
    next(screen for screen in tour(browser, server) if screen == "answering")

    def act():
        return ActionChains(browser.driver)

    def wait_for(selector, text):
        wait_until(lambda: text in (text_of(browser, selector) or ""))

    wait_until(lambda: browser.find("#nothing").get_attribute("aria-disabled") == "false")
    browser.click("#nothing")
    wait_for("#step-count", "Step 2 ")
    act().send_keys(Keys.ARROW_LEFT, Keys.ARROW_LEFT).perform()
    browser.click("#show-instructions")
    assert browser.find("dialog .scene").is_displayed()
    browser.click("dialog button")
    wait_until(lambda: browser.run("return document.activeElement.type === 'range'"))
    act().send_keys(Keys.ENTER).perform()
    wait_for("#step-count", "Step 3 ")
    slider = browser.find("[type=range]")
    act().drag_and_drop_by_offset(slider, (slider.size["width"] - 30) // 4, 0).perform()
    browser.click("#give")
    wait_for("#caption", "out of steps")
    browser.driver.refresh()
    wait_for("#caption", "out of steps")
    assert list(tour(browser, server)) == ["outcome", "survey", "last"]
    given = server.rows("SELECT do_nothing, feedback FROM trials ORDER BY step")
    assert given == [(True, 0), (False, -0.02), (False, pytest.approx(0.5, abs=0.02))]


def test_a_german_study_runs_under_a_path_from_link_to_report(any_browser, tmp_path):
    study = 'keep_parameters = ["kohorte"]\n' + brief_template("dog", tmp_path, "de")
    study = re.sub("^contact = .*", 'contact = "labor@example.org"', study, flags=re.MULTILINE)
    Image.new("RGB", (40, 30), "teal").save(tmp_path / "roboter.png")
    with (tmp_path / "instructions.md").open("a", encoding="utf-8") as instructions:
        instructions.write("\n![Ein Roboter](roboter.png)\n")
    server = Server(tmp_path, study, environment={"PAWLAB_PROXIES": "1"})
    proxy = Caddy(tmp_path / "proxy", [server])
    server.environment["PAWLAB_PUBLIC_URL"] = address = f"{proxy.url}/lab/dogs"
    with server, proxy:
        wait_until(proxy.is_ready)
        any_browser.open(f"{address}/join?participant=S017&kohorte=Frühling")
        for screen in tour(any_browser, server):
            assert any_browser.driver.current_url.startswith(address)
            assert any_browser.run("return document.documentElement.lang") == "de"
            assert not re.search(
                r"\b(the|you|and)\b", any_browser.run("return document.body.innerText")
            )
            if screen == "instructions":
                assert any_browser.find("[alt='Ein Roboter']").get_property("naturalWidth") == 40
            if screen == "answering":
                assert text_of(any_browser, "#give") == "Feedback geben"
        assert server.command("export", tmp_path / "export").returncode == 0
    [people] = (tmp_path / "export" / "data").glob("*participants*.csv")
    assert "Frühling" in people.read_text(encoding="utf-8")
    report = server.command("analyze", tmp_path / "export", "--out", tmp_path / "report")
    assert report.returncode == 0, report.stderr
    assert (tmp_path / "report" / "report.html").exists()
