from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import text

from app.factory import create_app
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
