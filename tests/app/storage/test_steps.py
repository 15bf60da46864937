from functools import partial

import gevent
import pytest
from sqlalchemy import event, select

from app.participant.admission import Refusal, Visitor, admit, screen
from app.participant.run import load_run, take_step
from app.storage import people, studies
from app.storage.identities import Arrival
from app.storage.logs import Response
from app.storage.people import Stage
from app.storage.steps import StepWriter
from app.storage.tables.responses import trials
from app.storage.tables.study import waves


@pytest.fixture
def lab(make_lab, config):
    return make_lab(config, quiz=[])


def first_step(lab, token):
    def enter(connection):
        person = admit(connection, lab, Visitor(Arrival()), token, "desktop")
        people.advance(connection, person.id, Stage.INSTRUCTIONS, Stage.TASK)

    lab.database.write(enter)
    return take_step(load_run(lab, token), Response(0.5, 900))[0]


def save_together(lab, steps):
    writer = StepWriter(lab.database)
    savers = [gevent.spawn(gevent.util.wrap_errors(Exception, writer.save), step) for step in steps]
    return [saver.get() for saver in savers]


def owners(lab):
    with lab.database.read() as connection:
        return sorted(connection.scalars(select(trials.c.participant_id)))


def test_steps_that_arrive_together_share_one_commit(lab):
    steps = [first_step(lab, f"token{number}") for number in range(20)]
    commits = []
    engine = lab.database.write(lambda connection: connection.engine)
    event.listen(engine, "commit", commits.append)
    assert save_together(lab, steps) == [True] * 20
    assert (len(commits), len(owners(lab))) == (1, 20)


def test_one_bad_row_never_fails_the_others_in_its_batch(lab):
    good, repeated, withdrawn, broken, also_good = (first_step(lab, token) for token in "abcde")
    gone = withdrawn.trial.participant_id
    lab.database.write(lambda connection: people.depart(connection, gone, "withdrew"))
    broken = broken._replace(trial=broken.trial._replace(response_ms=2**70))

    results = save_together(lab, [good, repeated, repeated, withdrawn, broken, also_good])

    assert results[:4] + results[5:] == [True, True, False, False, True]
    assert isinstance(results[4], Exception)
    assert owners(lab) == [step.trial.participant_id for step in (good, repeated, also_good)]


def test_pages_written_together_share_a_commit_and_a_fault_undoes_only_its_own(lab, monkeypatch):
    monkeypatch.setattr("app.storage.database.is_module_patched", lambda name: True)
    transactions = {}

    def write(name):
        def work(connection):
            studies.set_fact(connection, name, "written")
            transactions[name] = connection.get_transaction()
            return 1 / len(name)

        return gevent.spawn(gevent.util.wrap_errors(Exception, lab.database.write_together), work)

    first, second, faulty, last = (each.get() for each in list(map(write, ["a", "bb", "", "dddd"])))

    assert (first, second, type(faulty), last) == (1, 0.5, ZeroDivisionError, 0.25)
    assert transactions["a"] is transactions["bb"]
    with lab.database.read() as connection:
        assert [name for name in transactions if studies.get_fact(connection, name)] == [
            "a",
            "bb",
            "dddd",
        ]


def test_a_crowd_shares_a_look_up_and_each_gets_their_own_answer(lab, monkeypatch):
    for token in "ab":
        first_step(lab, token)
    lab.database.write(lambda each: each.execute(waves.update().values(entry="paused")))
    monkeypatch.setattr("app.storage.database.is_module_patched", lambda name: True)
    queries = []
    with lab.database.look() as connection:
        event.listen(connection.engine, "before_cursor_execute", lambda *_: queries.append(1))

    def at_once(ask, items):
        return [each.get() for each in [gevent.spawn(ask, item) for item in items]]

    found = at_once(partial(lab.database.look_together, people.by_tokens), "b\0xab")
    assert [each and each.token for each in found] == ["b", None, None, "a", "b"]
    assert len(queries) == 1
    visitors = [Visitor(Arrival(), cookie=token) for token in "bxa"]
    assert at_once(partial(screen, lab), visitors) == [found[0], Refusal.PAUSED, found[3]]
