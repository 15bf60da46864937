"""Simulated participants written straight to the database, so that the demo starts well under way.

They take the same steps through the same code as people do. Their lapses are made up, to give
each part of the dashboard something to show.
"""

import secrets
from datetime import datetime, timedelta
from itertools import pairwise
from random import Random

from sqlalchemy import Connection, bindparam

from app.lab import Lab
from app.participant.run import simulated_steps, start_run
from app.storage import answers, assignment, identities, people, steps, studies
from app.storage.answers import Marked
from app.storage.identities import Arrival
from app.storage.people import Participant, Stage
from app.storage.steps import Step
from app.storage.tables.base import now
from app.storage.tables.people import participants
from app.storage.tables.responses import dogs, quiz_answers, ratings
from app.storage.tables.study import waves
from app.study import pauses
from app.study.asking import simulated_replies
from app.study.rendering import Pages, pages
from teaching.chance import SEEDS
from teaching.tasks.simulated import SimulatedPerson

ARRIVAL_GAP = timedelta(minutes=2)
STOPPING = {Stage.INSTRUCTIONS: 4, Stage.QUIZ: 3, Stage.TASK: 5, Stage.SURVEY: 1, None: 87}
"""Where people drop out, in percent."""
LAPSES = (
    (0.08, {"reconnects": 1}),
    (0.02, {"reconnects": 4}),
    (0.15, {"absences": 1, "absent_ms": 20_000}),
    (0.03, {"absences": 2, "absent_ms": 420_000}),
    (0.03, {"pastes": 1}),
    (0.01, {"scripted_events": 60}),
)


def add_past(lab: Lab, count: int, seed: int = 0, teacher: str = "mixed") -> None:
    """The same seed gives the same people, apart from their pseudonyms, tokens and codes."""
    rng, silence = Random(seed), timedelta(minutes=lab.study.assignment.idle_minutes)

    def work(connection: Connection) -> None:
        for remaining in range(count, 0, -1):
            condition = assignment.from_blocks(lab.study.cells, seed, "past", remaining)
            person = _enrol(connection, lab, rng, condition)
            ended = now() - silence - remaining * ARRIVAL_GAP
            took = _take_part(connection, lab, person, teacher, rng, ended)
            _backdate(connection, person, ended, took)
        visits = {"arrivals": count + count // 8, "declined": count // 30}
        connection.execute(waves.update().where(waves.c.name == lab.study.wave), visits)

    lab.database.write(work)


def _take_part(
    connection: Connection,
    lab: Lab,
    person: Participant,
    teacher: str,
    rng: Random,
    ended: datetime,
) -> timedelta:
    asked = pages(lab.study, lab.study.schedule(person.condition, person.block_order)[0].condition)
    [stop] = rng.choices(list(STOPPING), list(STOPPING.values()))
    seconds = rng.uniform(20, 90)
    if stop is not Stage.INSTRUCTIONS:
        _pass_pauses(connection, lab, person, rng)
        onward = Stage.QUIZ if asked.quiz else Stage.TASK
        people.advance(connection, person.id, Stage.INSTRUCTIONS, onward)
    if stop not in (Stage.INSTRUCTIONS, Stage.QUIZ):
        _pass_quiz(connection, person, asked, rng)
        taken = _play(lab, person, teacher, rng)
        taken = taken[: len(taken) // 2] if stop is Stage.TASK else taken
        if taken:
            _append(connection, lab, person, taken, rng)
            _backdate_steps(connection, person, taken, ended)
        seconds += rng.uniform(150, 300) + sum(step.trial.response_ms for step in taken) / 1000
    if stop is None:
        answers.record_survey(
            connection, lab.study, person, simulated_replies(asked.survey, person.seed, rng)
        )
    for chance, counts in LAPSES:
        if rng.random() < chance:
            people.add_signals(connection, person.id, counts, webdriver=False)
    return timedelta(seconds=seconds)


def _append(
    connection: Connection, lab: Lab, person: Participant, taken: list[Step], rng: Random
) -> None:
    stops = [number for number, step in enumerate(taken, 1) if step.pauses]
    for start, stop in pairwise(sorted({0, *stops, len(taken)})):
        steps.append(connection, taken[start:stop])
        _pass_pauses(connection, lab, person, rng)


def _pass_pauses(connection: Connection, lab: Lab, person: Participant, rng: Random) -> None:
    while due := pauses.load((person := _reload(connection, person.id)).pauses):
        replies = simulated_replies(due[0].questions(lab.study), person.seed, rng)
        answers.pass_pause(connection, lab.study, person, replies)


def _enrol(connection: Connection, lab: Lab, rng: Random, condition: str) -> Participant:
    person_id = assignment.enrol(
        connection,
        lab.study,
        studies.load_wave(connection, lab.study.wave, lock=True),
        token=secrets.token_urlsafe(24),
        device=rng.choices(("desktop", "phone", "tablet"), (16, 3, 1))[0],
        is_test=False,
        condition=condition,
    ).id
    theirs = participants.update().where(participants.c.id == person_id)
    connection.execute(theirs, {"seed": rng.randrange(SEEDS)})
    external_id = f"simulated-{person_id:05}"
    identities.claim(connection, person_id, "link", lab.id_hash(external_id), Arrival(external_id))
    return _reload(connection, person_id)


def _pass_quiz(connection: Connection, person: Participant, asked: Pages, rng: Random) -> None:
    while (person := _reload(connection, person.id)).stage == Stage.QUIZ:
        marks = {}
        for number, question in enumerate(asked.quiz, 1):
            hardness = (number / len(asked.quiz)) ** 2
            guesses = rng.random() < hardness * (0.1 if person.quiz_attempts else 0.25)
            answer = rng.choice(question.values) if guesses else question.answer
            marks[question.id] = Marked(answer, answer == question.answer)
        answers.record_quiz(connection, person, marks)


def _play(lab: Lab, person: Participant, teacher_name: str, rng: Random) -> list[Step]:
    teacher = SimulatedPerson(lab.study, teacher_name, rng)
    pace = 80 if rng.random() < 0.02 else rng.uniform(1500, 4500)
    run = start_run(person, lab.study)
    return list(simulated_steps(run, teacher, lambda: round(pace * rng.lognormvariate(0, 0.4))))


def _backdate_steps(
    connection: Connection, person: Participant, taken: list[Step], ended: datetime
) -> None:
    times, moment = [], ended
    for step in reversed(taken):
        times.append({"number": step.trial[1], "place": step.trial.step, "moment": moment})
        moment -= timedelta(milliseconds=step.trial.response_ms)
    log = taken[0].log.table
    for stamped, step_column in (
        (log.c.recorded_at, log.c.step),
        (dogs.c.finished_at, dogs.c.steps),
    ):
        owner, round, *_ = stamped.table.primary_key
        row = owner == person.id, round == bindparam("number"), step_column == bindparam("place")
        update = stamped.table.update().where(*row).values({stamped: bindparam("moment")})
        connection.execute(update, times)


def _backdate(
    connection: Connection, person: Participant, ended: datetime, took: timedelta
) -> None:
    stage = _reload(connection, person.id).stage
    times = {
        "consented_at": ended - took,
        "last_seen_at": ended,
        "task_finished_at": ended if stage in (Stage.SURVEY, Stage.COMPLETE) else None,
        "completed_at": ended if stage == Stage.COMPLETE else None,
    }
    connection.execute(participants.update().where(participants.c.id == person.id), times)
    for table, moment in ((quiz_answers, ended - took), (ratings, ended)):
        theirs = table.update().where(table.c.participant_id == person.id)
        connection.execute(theirs, {"answered_at": moment})


def _reload(connection: Connection, person_id: int) -> Participant:
    person = people.find(connection, "id", person_id)
    assert person
    return person
