"""A researcher's own task: what `check` catches, and what a failure in front of someone does."""

import json
import sys
import threading

import pytest
from click.testing import CliRunner

from app.cli import main
from app.study.loading import load_study
from teaching.errors import InputError
from tests.support.own_task import line_of, own_task
from tests.support.servers import Server, wait_until
from tests.support.visitor import Visitor

STEP = "        lesson = lesson._replace(shown=(*lesson.shown, card))\n"


def test_check_gives_the_optimum_and_editing_either_file_makes_a_new_version(tmp_path):
    study_file = own_task(tmp_path)
    result = CliRunner().invoke(main, ["check", str(study_file), "--full", "--json"])
    summary = json.loads(result.stdout)
    assert summary["conditions"][0]["baseline"].startswith("optimal teacher 2.00 steps")
    with study_file.with_name("threshold.js").open("a") as script:
        script.write("// Edited.\n")
    assert load_study(study_file).version != summary["version"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("max(lesson.lifts, card)", "max(lesson.lift, card)", "AttributeError.*line {line}"),
        ("def best(self, lesson):", "def best(self, lesson)", "SyntaxError.*line {line}"),
        ("def view(", "def picture(", r"lacks view\(\)"),
        ("cards: int = 12", "cards: str = 'many'", "`cards`: Input should be a valid string"),
        ("cards: int = 12", "weight: int = 12", "`weight` means something else"),
        ('enough."),)', 'enough."))', "`round_columns` is a tuple.*comma"),
        ('"extra", "whole"', '"extra", "int"', "has the kind 'int'. Use"),
        ('"extra", "whole"', '"extra", "choice"', r"for 'extra'.*choices=\(\)"),
        ('Nouns("lesson", "lessons", "learned")', '"lesson", "lessons"', "write nouns = Nouns"),
        ("cards: int = 12", "minutes: int = 12", "`minutes` means something else"),
    ],
)
def test_a_mistake_is_named_before_launch(tmp_path, old, new, message):
    study_file = own_task(tmp_path, (old, new))
    with pytest.raises(InputError, match=message.format(line=line_of(study_file, new))):
        load_study(study_file)


def test_a_script_that_exports_nothing_is_named(tmp_path):
    study_file = own_task(tmp_path)
    study_file.with_name("threshold.js").write_text("function draw() {}")
    with pytest.raises(InputError, match=r"threshold\.js needs an `export default"):
        load_study(study_file)


def test_an_endless_loop_is_named_by_its_line(tmp_path):
    hurry = "        import signal; signal.setitimer(signal.ITIMER_PROF, 0.05)\n"
    study_file = own_task(tmp_path, (STEP, hurry + "        while True: abs(card)\n"))
    with pytest.raises(InputError, match=f"still running.*line {line_of(study_file, 'while')}"):
        load_study(study_file)


FAULTY = f"""{STEP}\
        if (order := Path(__import__("os").environ.get("ORDERS", "none"))).exists():
            order.with_name("seen").write_text(str(__import__("os").getpid()))
            match order.read_text(), card:
                case "raise", 1:
                    raise KeyError("late")
                case "nan", 1:
                    return lesson._replace(lifts=float("nan"))
                case "exit", 1:
                    __import__("os")._exit(1)
                case "hang", 1:
                    __import__("time").sleep(600)
"""
IMPATIENT = """
from app.cli import main
from app.study.own_code import client
load = client.Pool.ask
client.Pool.ask = lambda pool, asked, seconds: load(pool, asked, 3 if asked[-1] == 1 else 60)
main()
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Card 1 fails in the way that the file `orders` says, which no check before launch sees."""
    folder = tmp_path_factory.mktemp("faulty")
    study = own_task(
        folder, (STEP, FAULTY), ("from typing", "from pathlib import Path\nfrom typing")
    )
    program = [sys.executable, "-c", IMPATIENT]
    orders = {"ORDERS": str(folder / "orders")}
    with Server(folder, study.read_text(), environment=orders, program=program) as server:
        yield server


def finish(visitor):
    with visitor.socket() as socket:
        while not socket.state["done"]:
            limit = socket.state["limit"]
            assert "outcome" not in socket.give(limit)
            assert socket.give(limit + 1)["outcome"]["steps"] == 2
    return visitor.reload()


def fate(server, visitor):
    query = "SELECT departure, error_detail, stage FROM participants WHERE token = :token"
    return tuple(server.rows(query, token=visitor.token)[0])


@pytest.mark.parametrize(
    ("order", "cause"),
    [("raise", "KeyError: 'late' (line "), ("nan", "only finite numbers"), ("exit", "ended the")],
)
def test_a_failure_ends_one_persons_task_and_keeps_their_earlier_steps(server, order, cause):
    (server.folder / "orders").write_text(order)
    unlucky, lucky = (Visitor(server.url).reach_task() for _ in range(2))
    with unlucky.socket() as socket:
        socket.give(12)
        assert socket.give(1) == {"done": True}
    departure, detail, _ = fate(server, unlucky)
    assert (departure, cause in detail) == ("error", True)
    [[code, steps]] = server.rows(
        "SELECT completion_code, (SELECT count(*) FROM task_trials WHERE participant_id = id) "
        "FROM participants WHERE token = :token",
        token=unlucky.token,
    )
    assert (code in unlucky.reload().response.text, steps) == (True, 1)
    assert fate(server, finish(lucky)) == (None, None, "complete")


def test_others_finish_while_one_persons_step_hangs_in_another_process(server):
    (server.folder / "orders").write_text("hang")
    (seen := server.folder / "seen").unlink(missing_ok=True)
    unlucky, lucky = (Visitor(server.url).reach_task() for _ in range(2))
    with unlucky.socket() as socket:
        socket.send(socket.message(1))
        assert int(wait_until(lambda: seen.exists() and seen.read_text())) != server.worker.pid
        waiting = threading.Thread(target=socket.receive)
        waiting.start()
        assert fate(server, finish(lucky))[2] == "complete"
        waiting.join()
    assert "no answer within" in fate(server, unlucky)[1]


def test_an_illegal_answer_changes_nothing_and_a_run_resumes_in_a_new_helper(server):
    (server.folder / "orders").write_text("")
    visitor = Visitor(server.url).reach_task()
    with visitor.socket() as socket:
        before = socket.give(12)
        for value in (12, 0, "3", True, None, [3]):
            assert "not an answer" in socket.give(value)["error"]
    for helper in server.worker.children():
        helper.kill()
    with visitor.socket() as socket:
        assert socket.state == before
