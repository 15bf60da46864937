import pytest

from tests.support.servers import Server
from tests.support.visitor import Visitor

STUDY = """
dogs = 1
max_steps = 2

[[quiz]]
id = "goal"
prompt = "Where should the dog go?"
options = ["Away", "Home"]
answer = "Home"

[[quiz]]
id = "limit"
prompt = "How many steps may it take?"
options = ["{{ max_steps }}", "A thousand"]
answer = "{{ max_steps }}"

[[survey]]
id = "strategy"
prompt = "What did you do?"
kind = "text"
required = true

[[survey]]
id = "age"
prompt = "Your age"
kind = "number"
"""
RIGHT = {"q_goal": "1", "q_limit": "0"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("pages"), STUDY) as server:
        yield server


@pytest.fixture
def at_quiz(server):
    return Visitor(server.url).join().submit()


@pytest.fixture
def at_survey(at_quiz):
    with at_quiz.submit(**RIGHT).socket() as socket:
        socket.finish()
    return at_quiz.reload()


def theirs(server, visitor, columns, table="participants"):
    join = "" if table == "participants" else "JOIN participants ON id = participant_id"
    sql = f"SELECT {columns} FROM {table} {join} WHERE token = :token"
    return sorted(server.rows(sql, token=visitor.token))


def test_no_form_skips_a_page(server):
    visitor = Visitor(server.url).join()
    for stage in ("quiz", "task", "survey", "complete"):
        assert visitor.submit(stage=stage, q_strategy="x", **RIGHT).kind == "instructions"
    assert visitor.submit().submit(stage="instructions").kind == "quiz"
    assert visitor.submit(**RIGHT).submit(stage="task").kind == "task"


def test_the_task_socket_stays_shut_until_the_quiz_is_passed(at_quiz):
    with at_quiz.socket() as socket:
        assert "after the quiz" in socket.refusal["message"]


def test_the_quiz_blocks_until_every_answer_is_right_and_records_them_all(server, at_quiz):
    assert at_quiz.submit(q_goal="0").kind == "quiz"
    assert at_quiz.submit(q_goal="1", q_limit="1").kind == "quiz"
    assert at_quiz.submit(**RIGHT).kind == "task"
    assert theirs(server, at_quiz, "attempt, question, answer, correct", "quiz_answers") == [
        (1, "goal", "Away", False),
        (1, "limit", "", False),
        (2, "goal", "Home", True),
        (2, "limit", "A thousand", False),
        (3, "goal", "Home", True),
        (3, "limit", "2", True),
    ]


def test_a_double_click_on_the_quiz_is_one_attempt(server, at_quiz):
    form = at_quiz.page.hidden | {"q_goal": "0", "q_limit": "0"}
    at_quiz.submit(**form).submit(**form)
    assert theirs(server, at_quiz, "quiz_attempts") == [(1,)]


def test_the_same_wrong_answers_after_seeing_the_marks_are_another_attempt(server, at_quiz):
    at_quiz.submit(q_goal="0", q_limit="0").submit(q_goal="0", q_limit="0")
    assert theirs(server, at_quiz, "quiz_attempts") == [(2,)]
    assert at_quiz.submit(give_up="1").kind == "end"


def test_someone_may_give_up_on_the_quiz_after_two_attempts(server, at_quiz):
    assert at_quiz.submit(q_goal="0").submit(give_up="1").kind == "quiz"
    assert at_quiz.submit(q_goal="1").submit(give_up="1").kind == "end"
    assert theirs(server, at_quiz, "stage, departure") == [("quiz", "quiz")]


def test_a_faulty_survey_comes_back_with_what_was_typed(server, at_survey):
    at_survey.submit(q_strategy="<b>patience</b>", q_age="two hundred")
    assert at_survey.response.status_code == 400
    assert "whole number from 0 to 120" in at_survey.response.text
    assert "&lt;b&gt;patience&lt;/b&gt;" in at_survey.response.text
    assert theirs(server, at_survey, "answer", "survey_answers") == []


def test_the_completion_code_appears_only_once_everything_is_stored(server, at_survey):
    [(code,)] = theirs(server, at_survey, "completion_code")
    assert code not in at_survey.response.text + at_survey.submit().response.text
    assert code in at_survey.submit(q_strategy="Left\r\nthen right").response.text
    assert theirs(server, at_survey, "answer", "survey_answers") == [("Left\nthen right",)]
    assert len(theirs(server, at_survey, "step", "trials")) == 2


def test_sending_the_survey_again_changes_nothing(server, at_survey):
    at_survey.submit(q_strategy="first").submit(stage="survey", q_strategy="second")
    assert theirs(server, at_survey, "answer", "survey_answers") == [("first",)]


def test_withdrawing_stops_the_task_even_in_a_tab_that_is_still_open(server, at_quiz):
    with at_quiz.submit(**RIGHT).socket() as socket:
        assert at_quiz.open(f"/p/{at_quiz.token}/withdraw").submit().kind == "end"
        assert socket.give(1) == {"done": True}
    assert theirs(server, at_quiz, "step", "trials") == []
    [(code,)] = theirs(server, at_quiz, "completion_code")
    assert code not in at_quiz.reload().response.text


def test_signals_add_up_and_nonsense_adds_nothing(server, at_quiz):
    for report in ({"pastes": 2, "webdriver": 1}, {"pastes": 1}, {"pastes": -5, "absences": "x"}):
        assert at_quiz.client.post(f"/p/{at_quiz.token}/signals", data=report).status_code == 204
    assert theirs(server, at_quiz, "pastes, absences, webdriver") == [(3, 0, True)]


def test_an_unknown_token_is_a_plain_404(server):
    response = Visitor(server.url).open("/p/nobody").response
    assert (response.status_code, "no participant" in response.text) == (404, True)


def test_pages_are_never_cached_and_never_name_their_address_to_another_site(at_quiz):
    assert at_quiz.response.headers["Cache-Control"] == "no-store"
    assert at_quiz.response.headers["Referrer-Policy"] == "same-origin"


def test_leaving_the_last_page_open_is_no_absence(at_survey):
    assert "data-signals" in at_survey.response.text
    assert "data-signals" not in at_survey.submit(q_strategy="Done").response.text
