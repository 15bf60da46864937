"""Whatever arrives at a participant's pages: no server error, and no bad row."""

from urllib.parse import quote

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sqlalchemy import select, text

from app.bots.forms import Page
from app.participant.entry import DEVICES
from app.storage.tables.people import participants
from tests.support.faults import verified_trials
from tests.support.fuzzing import NUMBERS, TEXT
from tests.support.visitor import Visitor

QUIZ = [{"id": "sky", "prompt": "Is it?", "options": ["Blue", "Green"], "answer": "Blue"}]
SURVEY = [
    {"id": "pet", "prompt": "Which?", "options": ["Cat", "Dog"], "required": True},
    {"id": "age", "prompt": "How old?", "kind": "number", "min": 18, "max": 99},
    {"id": "story", "prompt": "Tell us.", "kind": "text"},
]
PROPER = {"q_sky": "0", "q_pet": "1", "q_age": "30", "q_story": "Fine", "decision": "agree"}
FIELDS = [*PROPER, "stage", "give_up", "nonce", "device", "consent_version", "absent_ms", "pastes"]

values = TEXT | NUMBERS.map(str) | st.sampled_from(["instructions", "quiz", "task", "survey"])
changes = st.dictionaries(
    st.sampled_from(FIELDS), values | st.lists(values, max_size=2), max_size=3
)
parameters = st.dictionaries(
    st.sampled_from(["participant", "test", "condition", "_external", "_method"]) | TEXT,
    values,
    max_size=2,
)


@pytest.fixture
def app(make_app, config):
    app = make_app(config, quiz=QUIZ, survey=SURVEY)
    app.testing = True
    return app


def rows(app, query):
    with app.extensions["pawlab"].database.read() as connection:
        return connection.execute(query).all()


def test_any_link_and_consent_form_admits_properly_or_not_at_all(app, config):
    @settings(max_examples=60)
    @given(st.sampled_from(["/join", "/join", "/"]), parameters, changes)
    @example("/", {"_method": "PUT"}, {})
    def join(path, query, changed):
        client = app.test_client()
        form = Page(client.get("/join").text).hidden | PROPER | changed
        assert client.get(path, query_string=query, follow_redirects=True).status_code < 500
        assert client.post(path, query_string=query, data=form).status_code < 500

    join()
    people = rows(app, select(participants))
    assert {person.device for person in people} <= set(DEVICES)
    assert sorted(person.assignment_order for person in people) == [*range(1, len(people) + 1)]
    assert len(people) > 10
    assert verified_trials(config) == 0


def test_any_form_at_any_stage_stores_only_what_the_study_allows(app):
    client, database = app.test_client(), app.extensions["pawlab"].database

    @settings(max_examples=80)
    @given(
        st.sampled_from(["instructions", "quiz", "task", "survey", "survey", "complete"]),
        st.sampled_from(["", "", "", "/signals", "/withdraw"]),
        changes,
    )
    def submit(stage, path, changed):
        token = Visitor(app).join().token
        theirs = participants.c.token == token
        database.write(lambda c: c.execute(participants.update().where(theirs), {"stage": stage}))
        form = {"stage": stage} | PROPER | changed
        answer = client.post(f"/p/{token}{path}", data=form, follow_redirects=True)
        assert answer.status_code < 500
        assert "<script>alert" not in answer.text
        (person,) = rows(app, select(participants).where(theirs))
        onward = {"instructions": "quiz", "quiz": "task", "survey": "complete"}
        assert person.stage in (stage, onward.get(stage))
        assert min(person.absent_ms, person.pastes) >= 0

    submit()
    stored = rows(app, text("SELECT question, answer FROM survey_answers"))
    assert {answer for question, answer in stored if question == "pet"} <= {"Cat", "Dog"}
    assert all(18 <= int(answer) <= 99 for question, answer in stored if question == "age")
    assert all(0 < len(answer) <= 5000 and "\0" not in answer for _, answer in stored)
    marks = set(rows(app, text("SELECT answer, correct FROM quiz_answers")))
    assert marks <= {("Blue", True), ("Green", False), ("", False)}
    assert stored
    assert marks


def test_any_request_to_any_route_is_answered_without_a_server_error(app):
    client, token = app.test_client(), Visitor(app).join().token
    routes = sorted(rule.rule for rule in app.url_map.iter_rules())

    @settings(max_examples=200)
    @given(
        st.sampled_from(routes),
        st.just(token) | TEXT,
        st.sampled_from(["GET", "POST", "POST", "HEAD", "PUT"]),
        st.sampled_from(["application/x-www-form-urlencoded", "multipart/form-data; boundary=a"]),
        st.binary(max_size=30),
        st.sampled_from(["Cookie", "Accept-Encoding", "If-None-Match", "Range", "User-Agent"]),
        st.text(st.characters(min_codepoint=32, max_codepoint=255), max_size=20),
    )
    def ask(route, part, method, kind, body, header, value):
        path = "/".join(quote(part) if "<" in each else each for each in route.split("/"))
        headers = {"Content-Type": kind, header: value}
        assert client.open(path, method=method, data=body, headers=headers).status_code < 500

    ask()
