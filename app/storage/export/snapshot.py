"""The database's rows as the data set's records."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from typing import Any

from sqlalchemy import (
    Boolean,
    ColumnElement,
    Connection,
    Integer,
    Select,
    Table,
    cast,
    func,
    select,
)

from analysis.dataset.changes import kind_of
from analysis.dataset.columns import TRIALS
from analysis.dataset.exclusion import exclusion_reason
from analysis.dataset.model import StudySettings
from analysis.dataset.writing import MILLISECOND, Record, Row, Trial, elapsed_ms
from app.storage.flags import TOO_FAST_IDS
from app.storage.redaction import Redactor
from app.storage.studies import get_fact
from app.storage.tables.people import participants
from app.storage.tables.responses import dogs, quiz_answers, survey_answers, trials
from app.storage.tables.study import audit_log, study_versions, waves
from teaching.errors import InputError

BATCH_TRIALS = 4000
BATCH_PEOPLE = 500


def _trials_query(connection: Connection) -> Select[int, str, str, str]:
    """The database spells the cells, several times faster than making objects of them would."""
    stored = [trials.c[name] for name in TRIALS.names if name in trials.c and name != "recorded_at"]
    plain = [cast(each, Integer) if isinstance(each.type, Boolean) else each for each in stored]
    if connection.dialect.name == "sqlite":
        layout = ",".join("%d" if isinstance(each.type, Integer) else "%s" for each in plain)
        cells = func.printf(layout, *plain)
        time = func.replace(trials.c.recorded_at, " ", "T")
    else:
        cells = func.concat_ws(",", *plain)
        time = func.to_char(
            func.timezone("UTC", trials.c.recorded_at), 'YYYY-MM-DD"T"HH24:MI:SS.US'
        )
    chosen = select(trials.c.participant_id, cells, time.concat("+00:00"), trials.c.q_values)
    return chosen.order_by(*trials.primary_key)


def _belongs_to(table: Table, ids: list[int]) -> ColumnElement[bool]:
    who = table.c.participant_id
    # The range says how few rows these are. PostgreSQL, when it has no statistics yet, as after
    # a restore, would otherwise read the whole table for each batch.
    return who.in_(ids) & who.between(min(ids), max(ids))


class Snapshot:
    """Reads through one connection, which must hold one transaction throughout."""

    def __init__(self, connection: Connection, include_tests: bool) -> None:
        self._connection = connection
        self._trials_query = _trials_query(connection)
        versions = select(study_versions.c.version, study_versions.c.document).order_by(
            study_versions.c.created_at, study_versions.c.version
        )
        self.studies = [StudySettings.parse(*row) for row in connection.execute(versions)]
        if not self.studies:
            raise InputError("This database has never served a study, so it has nothing to export.")
        self._surveys = {study.version: study.survey for study in self.studies}
        self.simulated = get_fact(connection, "simulated") == "1"
        self._redact = Redactor(connection)
        secret = ("token", "completion_code")
        stored = select(*(each for each in participants.c if each.name not in secret))
        stored = stored.add_columns(participants.c.id.in_(TOO_FAST_IDS).label("too_fast"))
        rows = connection.execute(stored.order_by(participants.c.id)).mappings()
        everyone = list(map(self._person, rows))
        self.people: Sequence[Row] = [p for p in everyone if include_tests or not p["is_test"]]
        self.left_out = {p["participant"] for p in everyone if p["is_test"] and not include_tests}

    def _person(self, stored: Any) -> Row:
        erased = stored["erased_at"] is not None
        finished_task = stored["task_finished_at"] is not None
        reason = exclusion_reason(
            departure=stored["departure"],
            erased=erased,
            finished_task=finished_task,
            decision=stored["decision"],
            idle=stored["idle"],
        )
        return {
            **stored,
            "participant": stored["pseudonym"],
            "status": stored["stage"],
            "excluded": bool(reason),
            "exclusion_reason": reason,
            "erased": erased,
            "finished_task": finished_task,
            "simulated": self.simulated,
            "decision_reason": self._redact(stored["decision_reason"], stored["id"]),
            "note": self._redact(stored["note"], stored["id"]),
            "task_finished_ms": elapsed_ms(stored["consented_at"], stored["task_finished_at"]),
            "completed_ms": elapsed_ms(stored["consented_at"], stored["completed_at"]),
        }

    def waves(self) -> list[Row]:
        rows = self._connection.execute(select(waves).order_by(waves.c.created_at, waves.c.name))
        served = get_fact(self._connection, "wave")
        return [
            {
                **wave,
                "wave": wave["name"],
                "entry": wave["entry"] if wave["name"] == served else "closed",
                "retired": " ".join(wave["retired"]),
                "unblinded": wave["unblinded_at"] is not None,
            }
            for wave in map(dict, rows.mappings())
        ]

    def changes(self) -> list[Row]:
        logged = select(audit_log).where(audit_log.c.kind == "change").order_by(audit_log.c.id)
        rows = [row for row in self._connection.execute(logged) if row.subject not in self.left_out]
        return [
            {
                "change": number,
                "action": row.action,
                "kind": kind_of(row.action, row.wave),
                "subject": row.subject,
                "wave": row.wave,
                "enrolled": row.enrolled,
                "changed_at": row.at,
                "actor": row.actor,
                "detail": self._redact(row.detail),
            }
            for number, row in enumerate(rows, 1)
        ]

    def survey_answers(self) -> Iterator[tuple[Row, Row]]:
        """Each answer with its participant."""
        for start in range(0, len(self.people), BATCH_PEOPLE):
            people = {each["id"]: each for each in self.people[start : start + BATCH_PEOPLE]}
            for who, answers in self._rows(survey_answers, list(people)).items():
                yield from ((people[who], answer) for answer in answers)

    def batches(self, people: Sequence[Row]) -> Iterator[list[Record]]:
        """These people's records, in this order and in batches of bounded size."""
        counts = select(trials.c.participant_id, func.count()).group_by(trials.c.participant_id)
        sizes = {who: count for who, count in self._connection.execute(counts)}  # noqa: C416
        batch, size = [], 0
        for person in people:
            batch.append(person)
            size += sizes.get(person["id"], 0)
            if size >= BATCH_TRIALS or len(batch) == BATCH_PEOPLE:
                yield self._records(batch)
                batch, size = [], 0
        if batch:
            yield self._records(batch)

    def _records(self, people: list[Row]) -> list[Record]:
        consents = {person["id"]: person["consented_at"] for person in people}
        ids = list(consents)
        outcomes, quiz, survey = (self._rows(t, ids) for t in (dogs, quiz_answers, survey_answers))
        steps = self._trials(consents)
        records = (
            Record(
                person,
                dogs=[
                    _timed(
                        {**dog, "condition": dog["condition"] or person["condition"]},
                        "finished_at",
                        consents[who],
                    )
                    for dog in outcomes[who]
                ],
                trials=steps.get(who, ()),
                survey=[self._answer(person, answer) for answer in survey[who]],
                quiz=[_timed(answer, "answered_at", consents[who]) for answer in quiz[who]],
            )
            for who, person in zip(ids, people, strict=True)
        )
        return [each if _runs_forward(each) else _untimed(each) for each in records]

    def _rows(self, table: Table, ids: list[int]) -> dict[int, list[Row]]:
        chosen = select(table).where(_belongs_to(table, ids)).order_by(*table.primary_key)
        names = table.c.keys()
        grouped: dict[int, list[Row]] = defaultdict(list)
        for row in self._connection.execute(chosen).all():
            grouped[row[0]].append(dict(zip(names, row, strict=True)))
        return grouped

    def _trials(self, consents: dict[int, datetime]) -> dict[int, list[Trial]]:
        chosen = self._trials_query.where(_belongs_to(trials, list(consents)))
        # The driver's own tuples: no column needs converting, and wrapping each row is slow.
        with self._connection.execute(chosen) as result:
            rows = result.cursor.fetchall()
        found: dict[int, list[Trial]] = {}
        parse = datetime.fromisoformat
        for who, theirs in groupby(rows, itemgetter(0)):
            start = consents[who]
            found[who] = [
                (cells, (parse(time) - start) // MILLISECOND, time, values[1:-1])
                for _, cells, time, values in theirs
            ]
        return found

    def _answer(self, person: Row, answer: Row) -> Row:
        question = self._surveys[person["study_version"]].get(answer["question"], {"kind": "text"})
        typed = question["kind"] == "text"
        return (
            {**answer, "answer": self._redact(answer["answer"], person["id"])} if typed else answer
        )


def _timed(row: Row, column: str, consented_at: datetime) -> Row:
    return {**row, "recorded_at": row[column], "elapsed_ms": elapsed_ms(consented_at, row[column])}


def _runs_forward(record: Record) -> bool:
    person = record.participant
    ends = (person[name] for name in ("task_finished_ms", "completed_ms"))
    times = [0, *(answer["elapsed_ms"] for answer in record.quiz)]
    times += map(itemgetter(1), record.trials)
    times += (each for each in ends if each is not None)
    return times == sorted(times)


def _untimed(record: Record) -> Record:
    """The server's clock was set back during this person's visit, so no duration is known."""
    unknown = {"task_finished_ms": None, "completed_ms": None}
    return replace(
        record,
        participant={**record.participant, **unknown},
        dogs=[{**row, "elapsed_ms": None} for row in record.dogs],
        trials=[(cells, "", time, values) for cells, _, time, values in record.trials],
        quiz=[{**row, "elapsed_ms": None} for row in record.quiz],
    )
