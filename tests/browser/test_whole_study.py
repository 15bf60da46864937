import json
from functools import partial
from html import escape
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qs

import pytest
from playwright.sync_api import expect

from tests.support.browser import LAPTOP, PATIENCE_MS, PHONE, launch_options
from tests.support.walkthrough import Keyboard, Touch, Walkthrough

SANDBOX = "https://workersandbox.mturk.com"


@pytest.fixture
def other_site(tmp_path):
    """Serves the test's folder. To a browser, localhost and 127.0.0.1 are different sites."""
    files = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as site:
        Thread(target=site.serve_forever).start()
        yield f"http://localhost:{site.server_port}"
        site.shutdown()


def assert_complete(walk, device):
    person = walk.person
    assert (person.stage, person.device) == ("complete", device)
    expect(walk.root.locator("#completion-code")).to_have_text(person.completion_code)
    for number in range(1, walk.study.rounds + 1):
        assert walk.dog(number).move is None
    assert (person.absences, person.pastes, person.scripted_events, person.reconnects) == (0,) * 4


def test_the_papers_study_finishes_by_mouse_in_under_100_kb(paper_server, open_page):
    page = open_page(reduced_motion="reduce")
    sizes, addresses = [], []
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    network.on("Network.loadingFinished", lambda event: sizes.append(event["encodedDataLength"]))
    page.on("request", lambda request: addresses.append(request.url))
    walk = Walkthrough(page, paper_server).reach_task(paper_server.link)

    coats = set()
    for _ in range(3):
        coats.add(page.locator(".dog .fur").first.evaluate("(it) => getComputedStyle(it).fill"))
        dog = walk.train_dog()
        expect(page.locator("#outcome")).to_contain_text(f"{dog.steps} steps")
        expect(page.locator("#caption")).to_contain_text("learned" if dog.trained else "out of")
        walk.leave_outcome()
    walk.take_survey()

    assert_complete(walk, "desktop")
    assert len(coats) == 3
    assert all(address.startswith(paper_server.url) for address in addresses)
    assert 30_000 < sum(sizes) < 100_000


def test_the_study_finishes_by_keyboard_alone(short_study, page):
    walk = Walkthrough(page, short_study, Keyboard).finish(short_study.link)
    assert_complete(walk, "desktop")


def test_the_study_finishes_by_touch_at_360_pixels_with_reduced_motion(short_study, open_page):
    page = open_page(**PHONE, reduced_motion="reduce")
    walk = Walkthrough(page, short_study, Touch).finish(short_study.link)
    assert_complete(walk, "phone")


def test_a_hit_finishes_in_a_cross_site_frame_with_no_cookies_or_storage(
    serve, browser, other_site, tmp_path
):
    server = serve('recruiter = "mturk"\ndogs = 1\n[garden]\ntiles = 2')
    link = f"{server.link}?workerId=W1&assignmentId=A1&hitId=H1&turkSubmitTo={SANDBOX}"
    sandbox = "allow-forms allow-scripts allow-same-origin"
    hit = f'<iframe src="{escape(link)}" sandbox="{sandbox}" width="1100" height="600"></iframe>'
    (tmp_path / "hit.html").write_text(hit)
    # The setting that a person would use: "Don't allow sites to save data".
    blocked = {"profile": {"default_content_setting_values": {"cookies": 2}}}
    (tmp_path / "profile" / "Default").mkdir(parents=True)
    (tmp_path / "profile" / "Default" / "Preferences").write_text(json.dumps(blocked))
    options = launch_options(with_profile=True) | LAPTOP | {"reduced_motion": "reduce"}

    with browser.browser_type.launch_persistent_context(tmp_path / "profile", **options) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.route(f"{SANDBOX}/**", lambda route: route.fulfill(body="Submitted"))
        page = context.pages[0]
        page.goto(f"{other_site}/hit.html")
        frame = page.frames[1]
        walk = Walkthrough(page, server, root=frame).finish()

        assert_complete(walk, "desktop")
        assert context.cookies() == []
        refusal = "() => { try { localStorage } catch (error) { return error.name } }"
        assert frame.evaluate(refusal) == "SecurityError"
        with page.expect_request(f"{SANDBOX}/mturk/externalSubmit") as submission:
            frame.get_by_role("button", name="Submit the HIT").click()
        assert submission.value.frame == frame
        assert parse_qs(submission.value.post_data) == {
            "assignmentId": ["A1"],
            "completion_code": [walk.person.completion_code],
        }
