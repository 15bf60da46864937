"""A researcher and a participant take a Prolific study through, in real pages."""

from playwright.sync_api import expect

from tests.support.browser import PHONE, accessibility_violations
from tests.support.dashboard import sign_in
from tests.support.prolific import PAY_CALL
from tests.support.recruiting import PUBLIC_URL
from tests.support.visitor import Visitor
from tests.support.walkthrough import Walkthrough

STUDY = """
recruiter = "prolific"
contact = "lab@dogs.example"
participants = 5
dogs = 1
max_steps = 2
quiz = []
survey = []
pay = { currency = "GBP", reward = 2.25 }
bonus = { per_dog = 0.25, floor = 0.30 }
texts = { consent = "../plain.md", debrief = "../plain.md" }
"""


def press(page, *buttons):
    for name in buttons:
        with page.expect_navigation():
            page.get_by_role("button", name=name).click()


def check(page):
    assert accessibility_violations(page) == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_from_a_prolific_link_to_its_redirect_and_on_to_pay(serve, prolific, open_page, tmp_path):
    (tmp_path / "plain.md").write_text("Please take part.")
    server = serve(STUDY, environment=prolific.environment | {"PAWLAB_PUBLIC_URL": PUBLIC_URL})
    dashboard = sign_in(open_page(**PHONE), server)
    dashboard.goto(f"{server.url}/admin/recruiting")
    press(
        dashboard, "Create the draft…", "Create the draft", "Publish…", "Publish and spend £15.00"
    )
    check(dashboard)

    joined = []

    def join_while_the_server_waits(line):
        # A server that this stalled would time out, ask again, and so join twice.
        if "submissions/bonus" in line:
            joined.append(Visitor(server.url).join(server.test_link).kind)

    submission, link = prolific.take_place()
    page = open_page()
    page.route("https://app.prolific.com/**", lambda route: route.fulfill(body="Prolific"))
    Walkthrough(page, server).finish(server.url + link)
    expect(page.locator("#bonus")).to_contain_text("£0.30")
    with page.expect_request("https://app.prolific.com/**") as leaving:
        page.get_by_role("link", name="Return to Prolific").click()
    (code,) = (c["code"] for c in prolific.study["completion_codes"] if "COMPL" in c["code_type"])
    assert leaving.value.url == f"https://app.prolific.com/submissions/complete?cc={code}"
    assert "referer" not in leaving.value.all_headers()

    prolific.submit(submission, code)
    press(dashboard, "Approve…")
    dashboard.locator(".pseudonym a").click()
    dashboard.go_back()
    press(dashboard, "Approve 1 submission")
    dashboard.goto(f"{server.url}/admin/payments")
    press(dashboard, "Review and pay…")
    check(dashboard)
    prolific.fail(PAY_CALL, None, acts=True)
    prolific.on_request = join_while_the_server_waits
    press(dashboard, "Pay £0.30")
    assert joined == ["instructions"]
    expect(dashboard.get_by_role("status")).to_contain_text("Not known.")
    check(dashboard)
    press(dashboard, "Reconcile")
    expect(dashboard.get_by_text("No payment is in doubt.")).to_be_visible()
    who = submission["participant"]
    assert (prolific.rewards, prolific.received) == ({who: 225}, {who: [30]})
