"""Links as services, mail programs and people pass them on."""

from urllib.parse import quote, urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import text

from app.recruiters.parameters import read_query
from app.storage import erasure, people
from app.study.loading import build_study
from teaching.errors import InputError
from tests.support.visitor import Visitor

PID, SESSION = "5f" * 12, "6a" * 12
FILLED = f"PROLIFIC_PID={PID}&STUDY_ID=77&SESSION_ID={SESSION}"
BLANK = "PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"


def rows(app, sql):
    with app.extensions["pawlab"].database.read() as connection:
        return connection.execute(text(sql)).all()


def test_a_link_whose_meaning_is_plain_admits_that_person(make_app):
    app = make_app(recruiter="prolific", quiz=[])
    endings = [
        f"?{FILLED}?source=a",
        f"?{FILLED}%3Fsource%3Da",
        f"?{BLANK}&{FILLED}",
        f"?{FILLED}?{BLANK}",
        f"?{quote(quote(BLANK, '=&'), '=&')}&{FILLED}",
        f"?{FILLED}&{FILLED.upper()}&PROLIFIC_PID=",
        f"?{FILLED.replace('&', '&amp;')}",
        f"?{quote(FILLED)}",
        f"?{FILLED}).",
        f"??{FILLED}&",
        f"&{FILLED}",
        quote(f"?{FILLED}"),
    ]
    token = Visitor(app).join(f"/join{endings[0]}").token
    assert rows(app, "SELECT external_id, session_id FROM identities") == [(PID, SESSION)]
    for ending in endings:
        assert Visitor(app).open(f"/join{ending}").response.url.path == f"/p/{token}", ending
    assert Visitor(app).open(f"/p/{token}.").kind == "instructions"


def test_two_different_ids_are_named_as_such(make_app):
    app = make_app()
    response = Visitor(app).open("/join?participant=S017&Participant=S018").response
    assert response.status_code == 400
    assert "two different values for participant" in response.text
    assert Visitor(app).open("/joined").response.status_code == 404


@given(st.dictionaries(st.sampled_from(["a", "b", "c"]), st.text()))
def test_a_kept_value_that_was_properly_escaped_arrives_whole(given):
    assert read_query(urlencode(given), whole="abc").to_dict() == given


def test_named_parameters_are_kept_as_text_until_the_person_is_erased(make_app):
    app = make_app(keep_parameters=["cohort", "room", "via", "absent"])
    link = f"/join?participant=S017&COHORT=007&room={'x' * 999}&via=a%00b%26c%3Dd&other=1"
    token = Visitor(app).join(link).token
    assert dict(rows(app, "SELECT name, detail FROM kept_parameters")) == {
        "cohort": "007",
        "room": "x" * 199 + "…",
        "via": "a b&c=d",
    }
    app.extensions["pawlab"].database.write(
        lambda connection: erasure.erase(connection, "lab", people.find(connection, "token", token))
    )
    assert rows(app, "SELECT * FROM kept_parameters") == []


@pytest.mark.parametrize(
    ("address", "sent_to"),
    [
        ("https://forms.example/f?id={participant}&a=1", "https://forms.example/f?id={}&amp;a=1"),
        ("https://forms.example/f?a=1#top", "https://forms.example/f?a=1&amp;participant={}#top"),
    ],
)
def test_a_finisher_is_sent_on_with_their_pseudonym_and_keeps_their_code(
    make_app, address, sent_to
):
    app = make_app(questionnaire=address)
    visitor = Visitor(app).join("/join?participant=S017")
    finish = text("UPDATE participants SET stage = 'complete', task_finished_at = consented_at")
    app.extensions["pawlab"].database.write(lambda connection: connection.execute(finish))
    [(pseudonym, code)] = rows(app, "SELECT pseudonym, completion_code FROM participants")
    page = visitor.reload().response.text
    assert f'href="{sent_to.format(pseudonym)}"' in page
    assert code in page


@pytest.mark.parametrize(
    ("study", "message"),
    [
        ({"keep_parameters": ["PROLIFIC_PID"]}, "export --key"),
        ({"keep_parameters": ["device"]}, "already has a column"),
        ({"questionnaire": "javascript:alert(1)"}, "whole address"),
        ({"questionnaire": "https://forms.example/{id}"}, "only thing that is filled in"),
    ],
)
def test_a_setting_that_would_leak_or_break_is_refused(study, message):
    with pytest.raises(InputError, match=message):
        build_study(study)
