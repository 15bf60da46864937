import html
import re

from app.admin.ethics import screens
from app.resources import ROOT
from tests.support.dashboard import rows, words

TWO = [{"name": "a"}, {"name": "b", "scanner": "hidden"}]


def join(researcher, link="/join"):
    """Consent as a newcomer, and return the page that follows."""
    visitor = researcher.client.application.test_client()
    page = visitor.get(link)
    form = dict(re.findall(r'name="(nonce|consent_version)" value="([^"]+)"', page.text))
    return visitor.post(link, data=form, follow_redirects=True) if form else page


def changes(researcher):
    sql = "SELECT action, subject, detail FROM audit_log WHERE kind = 'change' ORDER BY id"
    return rows(researcher.lab, sql)


def test_pausing_and_closing_stop_newcomers_but_not_people_already_in(run_study):
    researcher = run_study()
    inside = join(researcher).request.path
    for entry in ("paused", "closed"):
        researcher.post("/admin/control/entry", entry=entry)
        researcher.post("/admin/control/entry", entry=entry)
        assert f'data-reason="{entry}"' in join(researcher).text
        assert researcher.get(inside).status_code == 200
    researcher.post("/admin/control/entry", entry="open")
    assert join(researcher).status_code == 200
    assert [each.action for each in changes(researcher)] == ["pause", "close", "open"]
    assert researcher.post("/admin/control/entry", entry="ajar").status_code == 400


def test_the_target_fills_the_study_and_an_exclusion_reopens_a_place(run_study):
    researcher = run_study()
    researcher.post("/admin/control/target", target="1")
    join(researcher)
    assert 'data-reason="full"' in join(researcher).text
    assert ">Full<" in researcher.get("/admin").text
    [(name,)] = rows(researcher.lab, "SELECT pseudonym FROM participants")
    researcher.post(f"/admin/participants/{name}/decision", decision="exclude", reason="A friend")
    assert join(researcher).status_code == 200
    for typed in ("0", "-1", "1.5", "1,5", "1e3", "1000001", "9" * 5000, "٣"):
        assert "whole number" in researcher.post("/admin/control/target", target=typed).text
    for typed in (" 1,200 ", ""):
        researcher.post("/admin/control/target", target=typed)
    logged = [each.detail for each in changes(researcher) if each.action == "target"]
    assert logged == ["none to 1", "1 to 1200", "1200 to none"]


def test_a_retired_condition_gets_nobody_and_the_last_cannot_be_retired(run_study, config):
    researcher = run_study(0, config, conditions=TWO, participants=10)
    researcher.post("/admin/control/condition", condition="a", change="retire")
    refusal = researcher.post("/admin/control/condition", condition="b", change="retire")
    assert "last one left" in refusal.text
    for _ in range(2):
        join(researcher)
    assert "b 0 of 10" in words(researcher.get("/admin").text, "progress")
    researcher.post("/admin/control/condition", condition="a", change="restore")
    join(researcher)
    assigned = rows(researcher.lab, "SELECT condition FROM participants ORDER BY id")
    assert assigned == [("b",), ("b",), ("a",)]
    assert changes(researcher) == [("retire", "a", ""), ("restore", "a", "")]


def test_an_edit_that_leaves_only_retired_conditions_is_pointed_out(run_study):
    before = run_study(conditions=[{"name": "a"}, {"name": "b"}], participants=10)
    before.post("/admin/control/condition", condition="a", change="retire")
    after = run_study(0, before.lab.config, conditions=[{"name": "a"}], participants=10)
    assert "Every condition is retired" in after.get("/admin/control").text
    assert "Entry open" not in after.get("/admin").text


def test_a_page_left_open_on_an_earlier_wave_changes_nothing(run_study):
    pilot = run_study(1, wave="pilot", conditions=TWO).get("/admin/control").text
    forms = re.findall(r'<form[^>]+action="/admin/control/.*?</form>', pilot, re.DOTALL)
    assert len(forms) == 4
    assert all('name="wave" value="pilot"' in form for form in forms)
    researcher = run_study(1, blind=True, conditions=TWO)
    before = changes(researcher)
    fields = {"entry": "closed", "target": "5", "condition": "a", "change": "retire"}
    for control in ("entry", "target", "condition"):
        refusal = researcher.post(f"/admin/control/{control}", wave="pilot", **fields)
        assert "not for wave main" in refusal.text
    assert changes(researcher) == before


def test_a_refused_form_leads_back_to_its_page_with_the_reason(run_study):
    researcher = run_study()
    form = {"csrf_token": researcher.csrf_token, "target": "many"}
    response = researcher.client.post(
        "/admin/control/target",
        data=form,
        headers={"Referer": "http://localhost/admin/control"},
        follow_redirects=True,
    )
    assert response.request.path == "/admin/control"
    assert "whole number" in response.text


def test_a_preview_is_a_test_in_the_chosen_condition_even_when_closed(run_study):
    researcher = run_study(conditions=TWO)
    page = researcher.post("/admin/control/entry", entry="closed").text
    join(researcher, html.unescape(re.search(r'href="([^"]+)"[^>]*"Preview b"', page)[1]))
    assert rows(researcher.lab, "SELECT condition, is_test FROM participants") == [("b", True)]
    assert "0 started in all" in researcher.get("/admin").text


def test_the_print_out_has_every_screen_and_column_and_stores_nothing(run_study, tmp_path):
    (tmp_path / "between.md").write_text("A new learner.")
    rule = {"name": "rule", "within": True, "levels": {"one": {}, "two": {}}}
    blocks = run_study(factors=[rule], texts={"between": "between.md"}).lab
    folder = ROOT / "templates/participant"
    whole_pages = {
        file.stem for file in folder.iterdir() if "participant/layout" in file.read_text()
    }
    assert {name for _, name, _ in screens(blocks, "two")} == whole_pages
    researcher = run_study(conditions=TWO)
    with_scanner, without = (researcher.get("/admin/screens", condition=c).text for c in "ab")
    assert "Action Plan" in with_scanner
    assert "Action Plan" not in without
    assert "They differ in b" in words(with_scanner)
    for kept in ("Recruiter ID", "response_ms", "pastes", "q_right"):
        assert kept in words(with_scanner, "kept")
    assert researcher.get("/admin/screens", condition="c").status_code == 404
    assert rows(researcher.lab, "SELECT * FROM participants") == []


def test_the_print_outs_last_page_has_its_bonus_line(run_study):
    page = run_study(dogs=2, bonus={"per_dog": "0.25"}).get("/admin/screens").text
    last = words(page.partition("with made-up results")[2].partition("</section>")[0])
    assert last.count("Trained in") == 1
    assert "You earned a bonus of $0.25" in last


def test_a_mistyped_address_leads_back_to_the_dashboard(run_study):
    researcher = run_study()
    assert researcher.get("/admin/").status_code == 200
    missing = researcher.get("/admin/controls")
    assert (missing.status_code, "Back to the dashboard" in missing.text) == (404, True)


def test_with_personal_links_no_page_offers_the_link_that_admits_nobody(run_study):
    researcher = run_study(personal_links=True)
    for path in ("/admin", "/admin/control", "/admin/recruiting"):
        page = researcher.get(path).text
        assert page.count("pawlab links") == 1
        assert "Share the entry link" not in page
        assert "/join</code>" not in page
