"""What holds for every recruiter."""

import re
from itertools import count
from urllib.parse import urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.payments import adjusting, paying, sheets
from app.payments.settlement import outstanding
from app.recruiters import RECRUITERS, recruiter_of
from app.recruiters.base import BadLinkError, Ending
from app.recruiters.exits import code_given
from app.storage import people
from app.storage.identities import Arrival
from teaching.errors import InputError

TYPED = "aZ09 -_%{}<>[]=/:.\\\0\né٣😀"
NUMBERS = count(10)
LINKS = {
    "link": "participant={id}",
    "mturk": "workerId={id}&assignmentId=3{secret}&hitId=3H&turkSubmitTo=https://www.mturk.com",
    "prolific": "PROLIFIC_PID={id}&SESSION_ID={secret}&STUDY_ID=5f",
    "connect": "participantId={id}&assignmentId={secret}&projectId=5f",
    "sona": "survey_code={id}",
}
IDS = {
    "link": "ada{}",
    "mturk": "A1B2C3D4E5{}",
    "prolific": "5f{:022d}",
    "connect": "C0{:030d}",
    "sona": "735{}",
}
QUIZ = [{"id": "sure", "prompt": "Sure?", "options": ["Yes", "No", "Maybe"], "answer": "Yes"}]


def new_id(name):
    return IDS[name].format(next(NUMBERS))


def link(name, id=None, secret="d41d8cd98f00b204e980"):
    return "/join?" + LINKS[name].format(id=id or new_id(name), secret=secret)


def text(visitor):
    return visitor.response.text


@pytest.fixture(params=list(RECRUITERS))
def name(request):
    return request.param


@pytest.fixture
def start(make_office, name):
    return lambda **study: make_office(name, token=False, **study)


def test_a_visit_stores_nothing_and_consent_claims_the_id_once(start, name):
    office, id = start(), new_id(name)
    assert office.visitor().open(link(name, id)).kind == "consent"
    assert office.rows("SELECT * FROM identities") == []

    first = office.visitor().join(link(name, id))
    assert first.kind == "instructions"
    assert first.open(link(name, id)).kind == "instructions"
    assert office.rows("SELECT recruiter, external_id FROM identities") == [(name, id)]


def test_only_an_unguessable_link_resumes_a_run_in_another_browser(start, name):
    office, id = start(), new_id(name)
    token = office.visitor().join(link(name, id)).token

    guesser = office.visitor().open(link(name, id.lower(), secret="guess"))
    assert guesser.response.status_code == 409
    assert token not in text(guesser)
    again = office.visitor().open(link(name, id))
    assert (token in str(again.response.url)) == ("{secret}" in LINKS[name])


def test_no_other_recruiters_link_gets_in_but_a_test_link_does(start, name):
    office = start()
    others = [link(other) for other in LINKS if other != name]
    for stranger in others + ["/join"] * (name != "link"):
        visitor = office.visitor().open(stranger)
        assert visitor.response.status_code == 400
        assert visitor.client.post(stranger, data={"decision": "agree"}).status_code == 400
    assert office.visitor().join(office.lab.test_link("")).kind == "instructions"
    assert office.rows("SELECT count(*) FROM participants") == [(1,)]


def test_an_unfilled_placeholder_gets_a_helpful_page(start, name):
    office = start()
    for blank in "{{%PROLIFIC_PID%}}", "%SURVEY_CODE%", "${e://Field/id}", "[id]", "XXXX":
        visitor = office.visitor().open(link(name, blank))
        assert visitor.response.status_code == 400
        assert "still has a placeholder" in text(visitor)
    given_out = urlsplit(recruiter_of(office.lab).entry_link("https://dogs.example/join"))
    if given_out.query:
        assert "placeholder" in text(office.visitor().open(f"/join?{given_out.query}"))


def test_only_finishing_shows_the_code_that_pays(start, name):
    office = start(participants=1, quiz=QUIZ)
    declined = office.visitor().open(link(name)).submit(decision="decline")
    gave_up = office.visitor().join(link(name)).submit().submit(q_sure="1").submit(q_sure="2")
    gave_up.submit(give_up="1")
    withdrew = office.visitor().join(link(name))
    withdrew.open(f"/p/{withdrew.token}/withdraw").submit()
    finisher = office.visitor().join(link(name)).submit().submit(q_sure="0")
    unfinished = text(finisher)
    office.train(finisher)
    full = office.visitor().open(link(name))

    assert 'data-reason="full"' in text(full)
    assert 'data-ending="quiz_given_up"' in text(gave_up)
    code = re.search(r'id="completion-code">(\w+)<', text(finisher))[1]
    endings = {
        Ending.NO_CONSENT: declined,
        Ending.QUIZ_GIVEN_UP: gave_up,
        Ending.WITHDRAWN: withdrew,
        Ending.STUDY_FULL: full,
    }
    recruiter = recruiter_of(office.lab)
    for ending, visitor in endings.items():
        way_out = recruiter.leave(ending, recruiter.arrive(link_parameters(name)), None)
        assert way_out.message in text(visitor)
        assert code not in text(visitor)
        assert "externalSubmit" not in text(visitor)
    assert code not in unfinished


def link_parameters(name):
    return dict(pair.split("=", 1) for pair in urlsplit(link(name)).query.split("&"))


def test_the_wrong_device_page_offers_the_way_back_only_to_those_with_no_computer(start, name):
    office = start(desktop_only=True)
    advice, _, otherwise = text(office.visitor().join(link(name), device="phone")).partition(
        "<details"
    )
    assert "open your link on a desktop" in advice
    way_back = recruiter_of(office.lab).leave(Ending.WRONG_DEVICE, Arrival(), None).message
    assert (way_back in advice, way_back in otherwise) == (False, True)


def test_withdrawing_after_the_end_still_leads_to_pay(start, name):
    office = start()
    finisher = office.finish(link(name))
    code = re.search(r'id="completion-code">\w+<', text(finisher))[0]
    assert code in text(finisher.open(f"/p/{finisher.token}/withdraw").submit())


def test_a_listed_id_is_kept_out_however_it_is_capitalised(start, name):
    office, id = start(), new_id(name)
    result = office.command("recruit", "block", "-", "--confirm", input=id.swapcase())
    if name == "sona":
        assert "keeps nobody out" in result.stderr
        return
    assert 'data-reason="repeater"' in text(office.visitor().open(link(name, id)))
    assert office.visitor().open(link(name)).kind == "consent"


def test_a_bonus_reaches_the_sheet_once_and_a_tests_never(start, name):
    office, id = start(), new_id(name)
    assert "£0.30" in text(office.finish(link(name, id)))
    test = office.finish(office.lab.test_link(""))
    assert "prolific.com" not in text(test)

    office.pay()
    sheet = sheets.hand_out(office.lab, office.study, "tester", again=False)
    (row,) = sheet.text.splitlines()[bool(sheet.recruiter.sheet_header) :]
    assert {id, "0.30"} <= set(row.split(","))
    office.do(sheets.propose_closing, "paid")
    assert office.ask(paying.propose_payment).carry_out is None


@pytest.mark.parametrize(
    ("name", "pay"), [*((name, {"reward": 2.25}) for name in RECRUITERS), ("sona", {})]
)
def test_finishing_after_a_part_payment_does_not_earn_the_whole_reward_on_top(start, name, pay):
    office = start(pay=pay | {"currency": "GBP"})
    stuck = office.visitor().reach_task(link(name))
    pseudonym = office.person(stuck).pseudonym
    office.do(adjusting.propose_part_payment, pseudonym, "0.50")
    office.pay()
    sheets.hand_out(office.lab, office.study, "tester", again=False)
    office.do(sheets.propose_closing, "paid")

    last_page = text(office.train(stuck))

    is_money = bool(pay)
    assert ("already been arranged" in last_page) == is_money
    assert ('class="exit"' not in last_page) == is_money
    owed = {each.kind: each.amount for each in office.payments if each.state == "owed"}
    assert owed == {"bonus": 30} | ({"rest": 175} if is_money else {})
    with office.lab.database.read() as connection:
        assert ("£2.05" if is_money else "£0.30") in outstanding(connection)


def test_a_sheet_is_not_handed_out_with_a_part_payment_for_someone_who_has_finished(start, name):
    office = start()
    stuck = office.visitor().reach_task(link(name))
    office.do(adjusting.propose_part_payment, office.person(stuck).pseudonym, "1")
    office.pay()

    assert 'id="completion-code"' in text(office.train(stuck))
    with pytest.raises(InputError, match="no open sheet"):
        sheets.hand_out(office.lab, office.study, "tester", again=False)
    assert [(p.kind, p.state) for p in office.payments] == [
        ("part", "cancelled"),
        ("bonus", "owed"),
    ]


def test_an_error_of_the_experiment_leads_to_the_whole_reward_and_the_bonus(start, name, sona):
    office = start()
    unlucky = office.visitor().reach_task(link(name, sona.sign_up() if name == "sona" else None))
    person = office.person(unlucky)
    office.lab.database.write(lambda connection: people.depart(connection, person.id, "error"))

    page = text(unlucky.reload())
    assert f'id="completion-code">{code_given(office.lab, office.study, person)}<' in page
    assert "£0.30" in page
    assert [payment.amount for payment in office.payments] == [30]
    assert len(sona.credited) == (name == "sona")


def test_a_service_s_replacement_for_a_dropout_gets_in_until_the_target_is_met(start, name):
    office = start(participants=1, assignment={"method": "blocks", "seed": 1})
    office.visitor().reach_task(link(name))
    if name != "link":
        office.finish(link(name))
    assert 'data-reason="full"' in text(office.visitor().open(link(name)))


def test_a_prolific_command_says_when_the_study_recruits_elsewhere(make_office):
    office = make_office("link")
    for command in ("create", "publish", "pause", "reconcile", "approve", "places"):
        assert "This is for Prolific" in office.command("recruit", command).stderr


def test_any_link_is_read_or_refused_with_a_message(start, name):
    recruiter = recruiter_of(start().lab)

    @settings(max_examples=60)
    @given(
        st.dictionaries(st.sampled_from(list(link_parameters(name))), st.text(TYPED, max_size=30))
    )
    def check(changes):
        try:
            arrival = recruiter.arrive(link_parameters(name) | changes)
        except BadLinkError as error:
            assert str(error).endswith(".")  # noqa: PT017
        else:
            assert name == "link" or re.fullmatch(r"[\w-]+", arrival.external_id, re.ASCII)

    check()
