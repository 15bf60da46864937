"""Questions before, between and after the rounds, and the page between blocks."""

import re
import tomllib

import pytest

from analysis.dataset.reading import read_dataset
from analysis.dataset.verify import verify_dataset
from analysis.dataset.writing import write_dataset
from app.bots.crowd import make_bots, send_bots
from app.storage import payees
from app.storage.export import export_dataset
from app.study.loading import build_study
from app.study.simulation import simulate_study
from tests.support.servers import Server
from tests.support.visitor import Visitor

STUDY = """
dogs = 1
max_steps = 2
quiz = []
attention_misses = 1
keep_parameters = ["id"]
practice = {}
texts = { between = "between.md" }

[[factors]]
name = "view"
within = true
levels = { seen = { scanner = "live" }, unseen = { scanner = "hidden" } }

[[intake]]
id = "pets"
kind = "several"
prompt = "Which pets have you had?"
options = { dog = "A dog", cat = "A cat", fish = "Fish", bird = "A bird", horse = "A horse" }
shuffle = true

[[ratings]]
id = "learned"
kind = "slider"
prompt = "How much did dog {{ round }} of {{ rounds }} learn?"
labels = ["Nothing", "Everything"]
required = true

[[ratings]]
id = "check"
kind = "scale"
prompt = "Choose 4."
answer = 4
when = "round > 1"

[[ratings]]
id = "why"
kind = "text"
prompt = "Why?"
when = "last_of_block and block == 1"

[[survey]]
id = "felt"
shuffle = true
kind = "matrix"
prompt = "The training was"
labels = ["Not at all", "Very"]
rows = { fun = "Fun", hard = "Hard" }

[[survey]]
id = "colour"
prompt = "Choose red."
options = { red = "Red", blue = "Blue" }
answer = "red"
"""
BETWEEN = "{% if block > 1 %}From {{ before.view }} to {{ view }}. ![A dot](dot.svg){% endif %}"
DOT = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"><circle r="1"/></svg>'


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def server(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("questions")
    (folder / "between.md").write_text(BETWEEN)
    (folder / "dot.svg").write_text(DOT)
    url = request.getfixturevalue("postgres").new_database() if "post" in request.param else None
    with Server(folder, STUDY, url) as server:
        yield server


def theirs(server, visitor, columns, table="participants"):
    join = "" if table == "participants" else "JOIN participants ON id = participant_id"
    sql = f"SELECT {columns} FROM {table} {join} WHERE token = :token ORDER BY 1"
    return server.rows(sql, token=visitor.token)


def play_a_round(visitor):
    with visitor.socket() as socket:
        socket.give(1)
        socket.give(1)
    return visitor.reload()


def at_first_rating(server):
    visitor = Visitor(server.url).join("/join?id=007").submit(q_pets="1").submit()
    assert play_a_round(visitor).kind == "task", "practice is not rated"
    return play_a_round(visitor)


def at_survey(server, check):
    visitor = play_a_round(at_first_rating(server).submit(q_learned="0", q_why="Secret").submit())
    return visitor.submit(q_learned="70", q_check=check)


def test_shuffled_options_keep_their_order_which_is_stored_with_the_ids(server):
    orders = set()
    for _ in range(5):
        visitor = Visitor(server.url).join()
        order = re.findall(r'name="q_pets" value="(\d)"', visitor.response.text)
        assert re.findall(r'name="q_pets" value="(\d)"', visitor.reload().response.text) == order
        assert visitor.submit(stage="instructions").kind == "intake"
        assert visitor.submit(q_pets=["2", "0"]).kind == "instructions"
        shown = " ".join(str(int(place) + 1) for place in order)
        assert theirs(server, visitor, "answer, shown", "survey_answers") == [("dog | fish", shown)]
        orders.add(shown)
    assert len(orders) > 1


def test_no_step_is_taken_until_the_rating_is_given(server):
    visitor = at_first_rating(server)
    assert "dog 1 of 2" in visitor.response.text
    assert "q_check" not in visitor.page.fields
    with visitor.socket() as socket:
        assert socket.state["pause"]
        assert socket.give(1)["pause"]
        assert visitor.submit().response.status_code == 400
        assert len(theirs(server, visitor, "step", "trials")) == 4
        assert visitor.submit(q_learned="0").submit().kind == "task"
        assert socket.give(1)["step"] == 2


def test_a_rating_that_is_sent_again_counts_neither_twice_nor_for_a_later_round(server):
    visitor = at_first_rating(server)
    first = visitor.page.hidden | {"q_learned": "10", "q_check": "4"}
    assert visitor.submit(**first).submit(**first).kind == "between"
    assert play_a_round(visitor.submit()).submit(**first).kind == "ratings"
    assert theirs(server, visitor, "round, step, answer", "ratings") == [(2, 2, "10")]


def test_the_page_between_blocks_says_what_changes_and_serves_its_picture(server):
    visitor = at_first_rating(server).submit(q_learned="0")
    [(order,)] = theirs(server, visitor, "block_order")
    assert "From {} to {}.".format(*order.split()) in visitor.response.text
    picture = visitor.client.get(re.search(r'src="(\S+)" alt="A dot"', visitor.response.text)[1])
    assert (picture.text, picture.headers["Content-Type"][:13]) == (DOT, "image/svg+xml")


@pytest.mark.parametrize(("check", "misses"), [("4", 1), ("2", 2)])
def test_missed_checks_exclude_by_the_studys_rule_and_the_code_is_given_anyway(
    server, check, misses
):
    visitor = at_survey(server, check).submit(q_felt_hard="5", q_colour="1")
    [(code, *counted)] = theirs(server, visitor, "completion_code, attention_misses, inattentive")
    assert counted == [misses, misses > 1]
    assert code in visitor.response.text
    answers = theirs(server, visitor, "question, answer, correct", "survey_answers")
    assert answers == [("colour", "blue", False), ("felt_hard", "5", None), ("pets", "cat", None)]


def test_a_missed_check_does_not_cost_the_reward_of_someone_who_stops_at_the_survey(serve):
    server = serve("""dogs = 1\nmax_steps = 2\nquiz = []
        intake = [{ id = "check", kind = "scale", prompt = "Choose 4.", answer = 4 }]""")
    assert play_a_round(Visitor(server.url).join().submit(q_check="1").submit()).kind == "survey"
    with server.database.read() as connection:
        [payee] = payees.in_wave(connection, "main")
    assert (payee.included, payee.earned_reward) == (False, True)


def test_bots_answer_every_page_and_pass_the_checks(server):
    bots = make_bots(3, server.study, seed=1)
    send_bots(bots, server.test_link)
    for bot in bots:
        assert theirs(server, bot, "stage, attention_misses") == [("complete", 0)]
        assert theirs(server, bot, "round", "ratings") == [(2,), (2,), (3,), (3,)]


@pytest.mark.parametrize("public", [False, True])
def test_the_export_has_every_answer_and_verifies(server, tmp_path, public):
    visitor = at_survey(server, "2").submit(q_felt_fun="1", q_colour="1")
    leaver = at_first_rating(server).submit(q_learned="5")
    leaver.open(f"/p/{leaver.token}/withdraw").submit()
    export_dataset(server.database, tmp_path / "out", public=public)
    dataset = read_dataset(tmp_path / "out")
    assert verify_dataset(dataset).problems == []
    people, ratings = dataset.participants, dataset.ratings
    name = people[people["exclusion_reason"] == "attention"]["participant"].iloc[-1]
    [(order,)] = theirs(server, visitor, "block_order")
    assert set(ratings["condition"]) == set(order.split())
    rows = ratings[ratings["participant"] == name][["dog", "step", "question", "answer"]]
    typed = [[2, 2, "why", "Secret"]] * (not public)
    assert rows.to_numpy().tolist() == [
        [2, 2, "learned", "0"],
        *typed,
        [3, 2, "check", "2"],
        [3, 2, "learned", "70"],
    ]
    assert ("007" in set(people.get("id", ()))) != public
    assert [each.read_text() for each in tmp_path.glob("out/materials/pictures/*/*")] == [DOT]


def test_verify_names_a_changed_mark_order_or_place(tmp_path):
    (tmp_path / "between.md").write_text("")
    write_dataset(
        tmp_path / "out",
        simulate_study(build_study(tomllib.loads(STUDY), tmp_path), 8, dropout=0.3),
    )
    assert verify_dataset(read_dataset(tmp_path / "out")).problems == []
    for table, question, column, value, fault in [
        ("ratings", "check", "answer", "3", "correct should be 0"),
        ("ratings", "learned", "answer", "101", "is no answer"),
        ("ratings", "learned", "step", 9, "not in the trials"),
        ("survey", "pets", "shown", "1", "shown should be"),
        ("survey", "colour", "correct", 0, "attention_misses should be 1"),
    ]:
        dataset = read_dataset(tmp_path / "out")
        rows = getattr(dataset, table)
        rows.loc[rows["question"] == question, column] = value
        assert fault in str(verify_dataset(dataset).problems)


def test_the_last_rating_completes_a_study_that_has_no_survey(serve):
    server = serve("""dogs = 1\nmax_steps = 2\nquiz = []\nsurvey = []
        ratings = [{ id = "won", prompt = "Well?", options = ["Yes", "No"] }]""")
    visitor = play_a_round(Visitor(server.url).reach_task())
    assert theirs(server, visitor, "completed_at") == [(None,)]
    assert "completion-code" in visitor.submit(q_won="1").response.text
    assert theirs(server, visitor, "answer", "ratings") == [("No",)]
