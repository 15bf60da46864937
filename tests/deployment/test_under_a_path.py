"""A study under /lab/dogs, behind real Caddy."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from app.cli import main
from app.config import Config
from teaching.errors import InputError
from tests.support.dashboard import NAME, PASSWORD
from tests.support.servers import Server
from tests.support.topology import PathProxy
from tests.support.walkthrough import Walkthrough

STUDY = """
dogs = 1
max_steps = 1
quiz = []
survey = []
conditions = [{ name = "all" }]
texts = { consent = "consent.md" }
"""
DOT = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><circle r="9"/></svg>'


@pytest.fixture(scope="module", params=["strips the path", "keeps the path"])
def server(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("path")
    (folder / "consent.md").write_text("![A dot](dot.svg)")
    (folder / "dot.svg").write_text(DOT)
    server = Server(folder, STUDY)
    proxy = PathProxy(folder / "proxy", server, "/lab/dogs", "strips" in request.param)
    server.environment |= {"PAWLAB_PUBLIC_URL": f"{proxy.url}/", "PAWLAB_PROXIES": "1"}
    server.public = proxy.url
    with server, proxy:
        yield server


def printed(server, pattern):
    return re.search(rf"{server.public}{pattern}\S*", server.log)[0]


def test_a_participant_and_a_researcher_never_leave_the_path(server, page):
    failed = []
    page.on("response", lambda response: response.status >= 400 and failed.append(response.url))
    page.goto(server.public)
    assert page.get_by_alt_text("A dot").evaluate("picture => picture.naturalWidth") == 9
    walk = Walkthrough(page, server).finish()
    page.goto(printed(server, "/join"))
    expect(page.locator("[data-reason=earlier]")).to_be_visible()

    page.goto(printed(server, "/admin/set-up/"))
    page.fill("[name=name]", NAME)
    for field in ("password", "again"):
        page.fill(f"[name={field}]", PASSWORD)
    page.keyboard.press("Enter")
    expect(page.locator("#live-switch")).to_have_attribute("data-state", "live")
    page.context.clear_cookies()
    person = f"{server.public}/admin/participants/{walk.person.pseudonym}"
    page.goto(person)
    page.fill("[name=name]", NAME)
    page.fill("[name=password]", PASSWORD)
    page.keyboard.press("Enter")
    expect(page).to_have_url(person)
    assert [cookie["path"] for cookie in page.context.cookies()] == ["/lab/dogs/admin"]
    page.get_by_role("button", name=re.compile("resume link", re.IGNORECASE)).click()
    expect(page.locator("main")).to_contain_text(f"{server.public}/p/{walk.token}")
    with page.expect_response(re.compile("/dogs/1")):
        page.goto(f"{person}/dogs")
    for address in ("", "/participants", "/control", "/payments", "/data", "/screens"):
        html = page.request.get(f"{server.public}/admin{address}").text()
        assert re.findall(r'(?:href|src|action)="(/(?!lab/dogs/)[^"]*)', html) == []
    assert failed == []


def test_bots_follow_the_printed_test_link(server):
    options = ["bots", printed(server, r"/join\?test="), "-n", "2", "--study", server.study_file]
    with ThreadPoolExecutor(1) as apart:
        result = apart.submit(CliRunner().invoke, main, options).result()
    assert "2 of 2" in result.output


def test_a_path_that_pawlab_uses_itself_is_refused(monkeypatch):
    monkeypatch.setenv("PAWLAB_PUBLIC_URL", "https://example.org/join")
    with pytest.raises(InputError, match="cannot start with /join"):
        Config.from_environment(Path())
