"""A researcher runs a study from the dashboard, while simulated participants play."""

import re
import zipfile
from contextlib import closing, contextmanager

import httpx
import pytest
from playwright.sync_api import expect

from app.admin.demo.past import add_past
from app.admin.demo.staging import start_visitors
from app.config import Config
from app.lab import start_lab
from tests.support.browser import PHONE, accessibility_violations
from tests.support.dashboard import (
    NAME,
    PASSWORD,
    change,
    csrf_token,
    finisher,
    invite,
    words,
)
from tests.support.servers import Server, wait_until
from tests.support.walkthrough import Keyboard, Walkthrough

STUDY = """
participants = 500
quiz = []
dogs = 2
max_steps = 12
[[conditions]]
name = "values"
[[conditions]]
name = "signals"
learner = { kind = "action-signaling" }
"""
HIDDEN_GRID = '''
dogs = 1
max_steps = 6
quiz = []
survey = []
scanner = "hidden"
garden = { drawing = """
>   >  H
^   *  *
S^  *  *""" }
'''


@contextmanager
def running(folder, study, people):
    server = Server(folder, study)
    # Only a simulated lab tells visiting bots what they need to play along.
    lab = start_lab(Config(server.data_dir), server.study, simulated=True)
    with closing(lab.database), server:
        add_past(lab, people, teacher="random")
        server.lab = lab
        with start_visitors(server.data_dir, server.url, teacher="praise"):
            yield server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with running(tmp_path_factory.mktemp("dashboard"), STUDY, 52) as server:
        yield server


@pytest.fixture
def open_dashboard(open_page, server):
    def open_at(path="", **options):
        page = open_page(reduced_motion="reduce", **options)
        link = invite(server.lab, server.url)
        # The first-start test fills this form in. Posting it spares the others two page loads.
        form = {"password": PASSWORD, "again": PASSWORD}
        form["csrf_token"] = csrf_token(page.request.get(link).text())
        page.request.post(link, form=form, max_redirects=0)
        page.goto(f"{server.url}/admin{path}")
        return page

    return open_at


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def find(page, typed):
    page.get_by_label("Search").fill(typed)
    press(page, "Find")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.locator("tbody a").click()


def assert_usable(page):
    assert accessibility_violations(page) == [], page.url
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url


def test_the_overview_follows_the_bots_and_can_be_paused(open_dashboard):
    page = open_dashboard()
    # A little under 8.63, since this study stops a dog at 12 steps.
    expect(page.locator("#outcomes")).to_contain_text("optimal 8.54")
    target = page.get_by_role("link", name="the report")
    target.focus()
    who = page.locator("#who")
    expect(who).to_contain_text(re.compile(r"Dog \d, step \d"))
    expect(who).not_to_have_text(who.text_content())
    expect(target).to_be_focused()
    press(page, "Live")
    expect(page.locator("#live-switch")).to_have_text("Paused")
    still = who.text_content()
    press(page, "Paused")
    expect(who).not_to_have_text(still)


def test_a_participant_is_found_judged_helped_and_erased(open_dashboard, server):
    person = finisher(server.lab, 10)
    change(server.lab, person, pastes=2)
    page = open_dashboard("/participants?flag=pasted&sort=participant")
    expect(page.get_by_role("link", name=person.pseudonym)).to_be_visible()
    page.get_by_label("Flag").select_option("")
    press(page, "Find")
    follow(page, "Participant")
    expect(page.locator("[aria-sort=descending]")).to_have_text("Participant")
    last = page.locator("tbody a").last.inner_text()
    follow(page, "Next")
    expect(page.locator(".pager")).to_contain_text("51 to")
    assert page.locator("tbody a").last.inner_text() < last

    find(page, f"simulated-{person.id:05}")
    expect(page.locator("#flags")).to_contain_text("Pasted into a survey answer 2 times.")
    page.get_by_label("Note").fill("Not saved yet.")
    for button, badge in (("Exclude", "Excluded"), ("Include", "Included")):
        page.get_by_label("Reason").fill("<b>Pasted</b>")
        press(page, button)
        expect(page.locator(".page-head")).to_contain_text(badge)
    expect(page.locator("#inclusion q")).to_have_text("<b>Pasted</b>")
    expect(page.get_by_label("Note")).to_have_value("Not saved yet.")
    page.get_by_label("Note").fill("Wrote in.")
    press(page, "Save the note")
    expect(page.get_by_role("status")).to_have_text("The note is saved.")
    expect(page.get_by_label("Note")).to_have_value("Wrote in.")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    press(page, "Get the resume link")
    page.wait_for_load_state()
    press(page, "Copy the resume link")
    expect(page.get_by_text("Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == f"{server.url}/p/{person.token}"

    follow(page, "Erase…")
    page.get_by_label("To confirm").fill(person.pseudonym)
    press(page, "Erase for good")
    expect(page.locator(".page-head")).to_contain_text("Erased")
    assert server.rows("SELECT * FROM trials WHERE participant_id = :i", i=person.id) == []


def test_a_dog_is_stepped_scrubbed_and_played(open_dashboard, server):
    person = finisher(server.lab, 0)
    sql = "SELECT * FROM trials WHERE participant_id = :i AND dog = 2 ORDER BY step"
    trials = server.rows(sql, i=person.id)

    def expect_step(number):
        trial = trials[number - 1]
        expect(page.locator("#counter")).to_have_text(f"Step {number} of {len(trials)}")
        expect(page.locator("#caption")).to_contain_text(trial.action)
        expect(page.locator("#given")).to_contain_text(f"{abs(trial.feedback):.2f}")
        expect(page.locator("#regret")).to_have_text(re.compile(r"^\d+\.\d\d$"))

    page = open_dashboard(f"/participants/{person.pseudonym}")
    follow(page, "Replay dog 2")
    expect_step(1)
    expect(page.locator("#scene .scanner")).to_be_visible()
    press(page, "Next step")
    expect_step(2)
    press(page, "Previous step")
    expect_step(1)
    page.get_by_role("slider").press("End")
    expect(page.locator("#counter")).to_have_text("The end")
    press(page, f"Step {len(trials)}")
    expect_step(len(trials))
    press(page, "Play")
    expect(page.locator("#counter")).to_have_text("The end")
    expect(page.locator("#play")).to_have_text("Play")


def test_an_active_participant_is_watched_live_and_the_keyboard_raises_no_flag(
    open_dashboard, open_page, server
):
    visitor = open_page(reduced_motion="reduce")
    # Chromium under test says that it is automated, which a person's browser does not.
    visitor.add_init_script("Object.defineProperty(navigator, 'webdriver', {value: false})")
    person = Walkthrough(visitor, server, Keyboard).reach_task(server.link)
    home = f"/participants/{person.person.pseudonym}"
    page = open_dashboard(home)
    follow(page, "Watch live")
    expect(page.locator("#caption")).to_contain_text("No answer yet")
    for number, (feedback, shown) in enumerate([(0.2, "+0.20"), (None, "Nothing")], 1):
        person.answer(feedback)
        expect(page.locator("#steps tr").last).to_contain_text(shown)
        expect(page.locator("#counter")).to_have_text(f"Step {number + 1} of {number + 1}")
    expect(page.locator("#caption")).to_contain_text(visitor.locator("#caption").inner_text())
    for _ in range(4):
        person.answer(None)
    record = page.request.get(f"{server.url}/admin{home}").text()
    assert words(record, "flags") == "Quality flags None."

    form = {"csrf_token": csrf_token(record), "confirm": person.person.pseudonym}
    page.request.post(f"{server.url}/admin{home}/erase", form=form)
    expect(page.get_by_text("has been erased")).to_be_visible()
    expect(visitor.get_by_role("heading", level=1)).to_have_text("You have left the study")
    assert person.trials == []


def test_the_study_is_controlled_previewed_and_printed(open_dashboard, server):
    page = open_dashboard("/control")
    press(page, "Pause entry")
    expect(page.locator("#entry")).to_contain_text("Entry paused")
    assert httpx.get(server.link, trust_env=False).status_code == 403
    press(page, "Open entry")
    expect(page.locator("#entry")).to_contain_text("Entry open")
    page.get_by_label("Target").fill("600")
    press(page, "Set the target")
    expect(page.get_by_role("status")).to_have_text("The target is 600.")
    press(page, "Retire values")
    press(page, "Restore values")
    expect(page.get_by_role("status")).to_have_text("Newcomers can again get values.")
    expect(page.locator("#links")).to_contain_text(server.link)
    expect(page.locator("#versions")).to_contain_text(server.study.version)

    with page.context.expect_page() as opened:
        follow(page, "Preview signals")
    preview = Walkthrough(opened.value, server).consent().person
    assert (preview.condition, preview.is_test) == ("signals", True)

    follow(page, "Open to print")
    expect(page.locator("#task .garden")).to_be_visible()
    expect(page.get_by_text("Biscuit is out of steps.")).to_be_visible()
    expect(page.locator(".figure .garden").first).to_be_visible()
    assert_usable(page)
    page.evaluate("window.print = () => document.title = 'printed'; 0")
    press(page, "Print")
    expect(page).to_have_title("printed")


def test_every_page_is_usable_on_a_phone(open_dashboard, server):
    page = open_dashboard(**PHONE)
    assert_usable(page)
    person = f"/participants/{finisher(server.lab, 1).pseudonym}"
    change(server.lab, finisher(server.lab, 1), pastes=1)
    pages = ("/participants?flag=pasted", person, f"{person}/erase", "/control", "/data", "/purge")
    for path in (*pages, "/audit", f"{person}/dogs"):
        page.goto(f"{server.url}/admin{path}")
        if path.endswith("dogs"):
            page.locator("#steps tr").first.wait_for()
        assert_usable(page)


def test_signing_out_ends_the_other_tabs_socket_too(open_dashboard, server):
    page = open_dashboard("/data")
    expect(page.locator("#live-switch")).to_have_text("Live")
    other = page.context.new_page()
    other.goto(f"{server.url}/admin/audit")
    press(other, "Sign out")
    page.wait_for_url(re.compile("/admin/sign-in"))
    assert_usable(page)
    page.get_by_label("Name").fill(NAME)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    expect(page.locator("#live-switch")).to_have_text("Live")


def test_a_blind_study_is_run_from_first_start_to_the_report_and_the_purge(open_page, tmp_path):
    page = open_page(reduced_motion="reduce")
    study = f'blind = true\n{HIDDEN_GRID}[[conditions]]\nname = "antelope"'
    with running(tmp_path, study, 8) as server:
        pushed = []
        page.on("websocket", lambda socket: socket.on("framereceived", lambda x: pushed.append(x)))
        page.goto(re.search(r"\S+/admin/set-up/\S+", server.log)[0])
        page.get_by_label("Name").fill("lab")
        for field in page.locator("[type=password]").all():
            field.fill(PASSWORD)
        page.get_by_role("button", name="Save and sign in").dblclick()
        who = page.locator("#who")
        expect(who).to_contain_text("Dog 1")
        while not any("Dog 1" in frame for frame in pushed):
            page.wait_for_timeout(50)
        assert "antelope" not in page.content() + "".join(pushed)
        follow(page, "unblinds it")
        page.get_by_label("Reason").fill("An interim look")
        press(page, "Unblind")
        expect(page.get_by_role("status")).to_contain_text("is unblinded")

        page.goto(f"{server.url}/admin/participants/{finisher(server.lab).pseudonym}/dogs")
        expect(page.locator("#remarks")).to_contain_text("teaching states")
        expect(page.locator("#regret")).to_be_hidden()
        expect(page.locator("#scene .grid .garden")).to_be_visible()
        expect(page.locator("#scene .scanner")).to_have_count(0)
        page.get_by_label("Show the scanner").check()
        expect(page.locator("#scene .scanner")).to_be_visible()

        follow(page, "Control")
        press(page, "Close entry")
        expect(page.locator("#entry")).to_contain_text("Entry closed")
        follow(page, "Data")
        for title, member, wanted in (
            ("Export", "data/description-changes_data.csv", "An interim look"),
            ("Report", "report.html", "unblinded"),
        ):
            press(page, f"Prepare: {title}")
            expect(page.get_by_role("progressbar")).to_be_visible()
            page.get_by_label(f"Download: {title}").wait_for(timeout=200_000)
            with page.expect_download() as download:
                follow(page, f"Download: {title}")
            with zipfile.ZipFile(download.value.path()) as archive:
                assert wanted in archive.read(member).decode()

        playing = "SELECT 1 FROM participants WHERE id > 8 AND stage != 'complete'"
        wait_until(lambda: not server.rows(playing))
        follow(page, "Participants")
        follow(page, "Purge recruiter IDs…")
        page.get_by_label("To confirm").fill("purge")
        press(page, "Purge for good")
        expect(page.get_by_role("status")).to_contain_text("Removed")
        assert server.rows("SELECT count(external_id) FROM identities") == [(0,)]
        follow(page, "Audit log")
        expect(page.locator("tbody")).to_contain_text(
            re.compile("purge.*download.*close.*unblind", re.S)
        )
