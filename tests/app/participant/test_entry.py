import csv
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from click.testing import CliRunner
from sqlalchemy import text

from app.bots.forms import Page
from app.cli import main
from app.factory import create_app
from app.payments.forecast import pay_warnings
from app.storage.tables.base import now
from app.storage.tables.people import participants
from app.study.loading import build_study
from tests.support.visitor import Visitor


@pytest.fixture
def lab(make_lab):
    return make_lab(quiz=[], participants=2)


@pytest.fixture
def app(lab):
    return create_app(lab)


def rows(lab, sql):
    with lab.database.read() as connection:
        return connection.execute(text(sql)).all()


def people(lab):
    return rows(lab, "SELECT * FROM participants")


def test_opening_the_link_claims_neither_a_place_nor_an_id(lab, app):
    for _ in range(3):
        assert Visitor(app).open("/join?participant=A1").kind == "consent"
    assert people(lab) == rows(lab, "SELECT * FROM identities") == []


def test_consenting_stores_its_time_and_version_and_the_device(lab, app):
    assert Visitor(app).join(device="tablet").kind == "instructions"
    (person,) = people(lab)
    assert person.consented_at
    assert (person.consent_version, person.device) == (lab.study.consent_version, "tablet")


def test_declining_keeps_only_a_count(lab, app):
    visitor = Visitor(app).open("/join?participant=A1").submit(decision="decline")
    assert (visitor.kind, visitor.response.status_code) == ("end", 200)
    assert people(lab) == rows(lab, "SELECT * FROM identities") == []
    assert rows(lab, "SELECT declined FROM waves") == [(1,)]
    assert not visitor.client.cookies


@pytest.mark.parametrize("link", ["/join", "/join?participant=A1"])
def test_a_double_click_on_consent_makes_one_participant(lab, app, link):
    form = Visitor(app).open(link).page.hidden
    with ThreadPoolExecutor(4) as clicks:
        landed = set(clicks.map(lambda _: Visitor(app).client.post(link, data=form).url, range(4)))
    (person,) = people(lab)
    assert [url.path for url in landed] == [f"/p/{person.token}"]


def test_consent_to_a_form_that_has_since_changed_is_asked_again(lab, app):
    visitor = Visitor(app).join(consent_version="v0")
    assert visitor.kind == "consent"
    assert people(lab) == []


def test_a_guessable_id_alone_never_opens_a_run(lab, app):
    owner = Visitor(app).join("/join?participant=A1")
    form = Visitor(app).open("/join?participant=B2").page.hidden
    for link in ("/join?participant=A1", "/join?participant=%20a1"):
        for response in (Visitor(app).client.get(link), Visitor(app).client.post(link, data=form)):
            assert response.status_code == 409
            assert owner.token not in response.text + str(response.headers)
    assert len(people(lab)) == 1


@pytest.mark.parametrize("link", ["/join", "/join?participant=A1"])
def test_the_cookie_brings_someone_back_to_their_own_run(app, link):
    visitor = Visitor(app).reach_task(link)
    token = visitor.token
    assert (visitor.open(link).kind, visitor.token) == ("task", token)


def change(lab, **values):
    lab.database.write(lambda connection: connection.execute(participants.update().values(values)))


def test_a_run_that_only_the_cookie_names_says_that_it_is_an_earlier_one(app):
    visitor = Visitor(app).join().open("/join?cohort=spring")
    assert "started earlier in this browser" in visitor.response.text
    assert 'href="/join?ask=1&amp;cohort=spring"' in visitor.response.text
    visitor.open("/join?ask=1&cohort=spring").submit(whose="another")
    assert (visitor.kind, visitor.response.url.query) == ("consent", b"cohort=spring")


@pytest.mark.parametrize(
    "ended", [{"stage": "complete"}, {"last_seen_at": now() - timedelta(hours=1)}]
)
def test_the_next_person_at_a_computer_is_asked_before_they_see_the_last_run(lab, app, ended):
    visitor = Visitor(app).join()
    first = visitor.token
    change(lab, **ended)
    assert 'data-reason="earlier"' in visitor.open().response.text
    assert first not in visitor.response.text + str(visitor.response.url)
    assert visitor.submit(whose="mine").token == first
    assert visitor.open().submit(whose="another").submit(decision="agree").token != first


@pytest.mark.parametrize(
    "ended", [{"stage": "complete"}, {"departure": "quiz"}, {"erased_at": now()}]
)
def test_someone_whose_run_is_over_is_not_told_to_carry_on(lab, app, ended):
    Visitor(app).join("/join?participant=A1")
    change(lab, **ended)
    assert 'data-reason="over"' in Visitor(app).open("/join?participant=A1").response.text


@pytest.mark.parametrize("link", ["/join", "/join?participant=A1"])
def test_declining_after_agreeing_in_another_tab_offers_to_withdraw(lab, app, link):
    visitor = Visitor(app).open(link)
    other_tab = visitor.page.hidden | {"decision": "decline"}
    visitor.join(link)
    visitor.response = visitor.client.post(link, data=other_tab)
    assert "already agreed" in visitor.response.text
    visitor.submit()
    assert [person.departure for person in people(lab)] == ["withdrew"]
    assert rows(lab, "SELECT declined FROM waves") == [(0,)]


@pytest.mark.parametrize("link", ["/join", "/join?participant={}"])
def test_the_counts_are_of_people_however_often_each_comes_back(lab, app, link):
    def visit_thrice(name, act):
        visitor = Visitor(app)
        for _ in range(3):
            act(visitor.open(link.format(name)))

    for name in "AB":
        visit_thrice(name, lambda visitor: visitor.submit(decision="decline"))
    for name in "CD":
        Visitor(app).join(link.format(name))
    for name in "EFG":
        visit_thrice(name, Visitor.reload)
    assert rows(lab, "SELECT arrivals, declined, turned_away FROM waves") == [(4, 2, 3)]


def test_a_reload_without_cookies_is_not_another_person(lab, app):
    form = Visitor(app).open().page.hidden | {"decision": "decline"}
    for _ in range(2):
        Visitor(app).client.get("/join", headers={"Cache-Control": "max-age=0"})
        Visitor(app).client.post("/join", data=form)
    assert rows(lab, "SELECT arrivals, declined FROM waves") == [(1, 1)]


@pytest.mark.parametrize("assignment", [{}, {"method": "blocks", "seed": 1}])
def test_consents_that_go_no_further_lose_their_places_in_minutes(make_lab, assignment):
    lab = make_lab(quiz=[], participants=4, assignment=assignment)
    app = create_app(lab)
    Visitor(app).reach_task()
    reader, *_ = (Visitor(app).join() for _ in range(3))
    assert Visitor(app).open().kind == "end"
    change(lab, last_seen_at=now() - timedelta(minutes=3, seconds=1))
    reader.client.post(f"/p/{reader.token}/reading")
    assert [Visitor(app).join().kind for _ in range(2)] == ["instructions"] * 2
    assert 'data-reason="full"' in Visitor(app).open().response.text


def test_a_class_of_200_behind_one_address_gets_in(make_app):
    app = make_app(participants=200)
    for _ in range(200):
        student = app.test_client()
        form = Page(student.get("/join").text).hidden
        assert student.post("/join", data=form).status_code == 303


def test_a_personal_link_admits_one_person_and_brings_them_back_anywhere(make_lab):
    lab = make_lab(personal_links=True, pay={"reward": 3})
    app = create_app(lab)
    options = ["links", "-n", "2", "--url", "http://pawlab.test", "--data", lab.config.data_dir]
    first, second = csv.DictReader(CliRunner().invoke(main, options).output.splitlines())
    token = Visitor(app).join(first["link"]).token
    assert Visitor(app).open(first["link"]).token == token
    borrowed = first["link"].replace(first["participant"], second["participant"])
    for link in ("/join", f"/join?participant={second['participant']}", borrowed):
        assert Visitor(app).open(link).response.status_code == 400
    assert Visitor(app).join(second["link"]).token != token


def test_a_paid_study_on_the_plain_link_is_asked_for_personal_links():
    def is_asked(**study):
        return "personal_links" in " ".join(pay_warnings(build_study(study)))

    assert is_asked(pay={"reward": 3})
    assert not is_asked(pay={"reward": 3}, personal_links=True)
    assert not is_asked()


def test_an_experiment_error_ends_with_an_apology_and_the_completion_code(lab, app):
    visitor = Visitor(app).reach_task()
    change(lab, departure="error")
    assert "You did nothing wrong" in visitor.reload().response.text
    assert people(lab)[0].completion_code in visitor.response.text


def test_a_second_id_on_a_shared_computer_starts_a_run_of_its_own(app):
    visitor = Visitor(app).join("/join?participant=A1")
    first = visitor.token
    assert visitor.join("/join?participant=B2").token != first
    assert visitor.open("/join?participant=A1").response.status_code == 409


@pytest.mark.parametrize("link", ["/", "/join", "/join?participant="])
def test_a_bare_link_on_a_shared_computer_does_not_open_the_run_of_an_id(app, link):
    visitor = Visitor(app).join("/join?participant=A1")
    token = visitor.token
    assert visitor.open(link).response.status_code == 409
    assert token not in visitor.response.text


def test_newcomers_to_a_full_study_are_told_before_the_consent_form(lab, app):
    late = Visitor(app).open()
    inside = [Visitor(app).join() for _ in range(2)]
    for visitor in (Visitor(app).open(), late.submit()):
        assert 'data-reason="full"' in visitor.response.text
    assert len(people(lab)) == 2
    assert inside[0].open().kind == "instructions"


def test_tests_get_into_a_full_study_and_may_choose_their_condition(lab, app):
    for _ in range(2):
        Visitor(app).join()
    tester = Visitor(app).join(lab.test_link("", "q0.45"))
    assert tester.page.test_condition == "q0.45"
    assert [person.is_test for person in people(lab)] == [False, False, True]


def test_a_real_participant_cannot_choose_or_learn_their_condition(make_app):
    conditions = [{"name": "secret_one"}, {"name": "secret_two"}]
    app = make_app(quiz=[], conditions=conditions)
    for _ in range(2):
        visitor = Visitor(app).reach_task("/join?condition=secret_one")
        assert "secret_" not in visitor.response.text
    assigned = {person.condition for person in people(app.extensions["pawlab"])}
    assert assigned == {"secret_one", "secret_two"}


def test_a_link_typed_with_a_last_slash_works_too(app):
    visitor = Visitor(app).join("/join/?participant=A1")
    assert visitor.kind == visitor.open("/join/?participant=A1").kind == "instructions"


@pytest.mark.parametrize(
    "query", ["test=forged", "test=", "participant=" + "x" * 201, "participant=a%00b"]
)
def test_a_link_that_is_not_this_studys_is_refused(app, query):
    assert Visitor(app).open(f"/join?{query}").response.status_code == 400


def test_a_desktop_only_study_gives_a_phone_no_place(make_app):
    app = make_app(desktop_only=True)
    assert 'data-reason="device"' in Visitor(app).join(device="phone").response.text
    assert people(app.extensions["pawlab"]) == []
    assert Visitor(app).join(device="desktop").kind == "instructions"


def test_the_pseudonym_says_nothing_of_the_id_or_the_token(lab, app):
    Visitor(app).join("/join?participant=worker-4711")
    assert "worker-4711" not in str(people(lab))
    assert rows(lab, "SELECT external_id FROM identities") == [("worker-4711",)]


def test_a_browser_holds_one_cookie_as_the_consent_form_says(app):
    visitor, other = Visitor(app).open(), Visitor(app).open()
    assert dict(visitor.client.cookies) == dict(other.client.cookies)
    assert list(visitor.client.cookies) == ["pawlab_run"]
    assert [cookie.expires for cookie in visitor.client.cookies.jar] == [None]
    token = visitor.submit(decision="agree").token
    assert dict(visitor.client.cookies) == {"pawlab_run": token}
