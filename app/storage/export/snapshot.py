"""The database's rows as the data set's records."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any

from sqlalchemy import Connection, Table, select

from analysis.dataset.cells import outcome_cells, schedule_cells
from analysis.dataset.changes import kind_of
from analysis.dataset.exclusion import exclusion_reason
from analysis.dataset.model import StudySettings
from analysis.dataset.writing import Record, Row, elapsed_ms, timed
from app.storage.export.clock import with_true_times
from app.storage.export.trials import TrialReader, Visit, belongs_to
from app.storage.flags import TOO_FAST_IDS
from app.storage.redaction import Redactor
from app.storage.studies import get_fact, served_version
from app.storage.tables.base import now
from app.storage.tables.people import participants
from app.storage.tables.responses import (
    dogs,
    kept_parameters,
    quiz_answers,
    ratings,
    survey_answers,
)
from app.storage.tables.study import audit_log, study_versions, waves
from teaching.errors import InputError
from teaching.tasks.play import Outcome

BATCH_TRIALS = 4000
BATCH_PEOPLE = 500


class Snapshot:
    """Reads through one connection, which must hold one transaction throughout."""

    def __init__(self, connection: Connection, include_tests: bool, task: str | None) -> None:
        self._connection = connection
        versions = select(study_versions.c.version, study_versions.c.document).order_by(
            study_versions.c.created_at, study_versions.c.version
        )
        self._studies = {row[0]: StudySettings.parse(*row) for row in connection.execute(versions)}
        if not self._studies:
            raise InputError("This database has never served a study, so it has nothing to export.")
        self.simulated = get_fact(connection, "simulated") == "1"
        self._redact = Redactor(connection)
        secret = ("token", "completion_code")
        stored = select(*(each for each in participants.c if each.name not in secret))
        stored = stored.add_columns(participants.c.id.in_(TOO_FAST_IDS).label("too_fast"))
        rows = connection.execute(stored.order_by(participants.c.id)).mappings()
        everyone = list(map(self._person, rows))
        wanted = [person for person in everyone if include_tests or not person["is_test"]]
        self.tests_left_out = len(everyone) - len(wanted)
        self.other_tasks = Counter(self._studies[p["study_version"]].task_name for p in wanted)
        task = self._choose_task(task)
        del self.other_tasks[task]
        self.studies = [study for study in self._studies.values() if study.task_name == task]
        kept = {study.version for study in self.studies}
        self.people: Sequence[Row] = [p for p in wanted if p["study_version"] in kept]
        self._left_out = {p["participant"] for p in everyone} - {
            p["participant"] for p in self.people
        }
        self._log = TrialReader(connection, [study.design for study in self.studies])

    def _choose_task(self, named: str | None) -> str:
        """A data set has one task: by default the one served, unless only others were played."""
        known = {study.task_name.lower(): study.task_name for study in self._studies.values()}
        if named is None:
            served = self._studies[served_version(self._connection)].task_name
            return served if served in self.other_tasks else [served, *self.other_tasks][-1]
        if named.lower() not in known:
            raise InputError(
                f"No task {named} was served. Choose from {', '.join(known.values())}."
            )
        return known[named.lower()]

    def _person(self, stored: Any) -> Row:
        erased = stored["erased_at"] is not None
        finished_task = stored["task_finished_at"] is not None
        reason = exclusion_reason(
            departure=stored["departure"],
            erased=erased,
            finished_task=finished_task,
            decision=stored["decision"],
            idle=stored["idle"],
            inattentive=stored["inattentive"],
        )
        return {
            **stored,
            "participant": stored["pseudonym"],
            "status": stored["stage"],
            "excluded": bool(reason),
            "exclusion_reason": reason,
            "erased": erased,
            "finished_task": finished_task,
            "in_progress": reason == "incomplete" and self._is_active(stored),
            "simulated": self.simulated,
            "decision_reason": self._redact(stored["decision_reason"], stored["id"]),
            "note": self._redact(stored["note"], stored["id"]),
            "task_finished_ms": elapsed_ms(stored["consented_at"], stored["task_finished_at"]),
            "completed_ms": elapsed_ms(stored["consented_at"], stored["completed_at"]),
        }

    def _is_active(self, stored: Any) -> bool:
        """As on the dashboard: not yet silent for long enough to lose their place."""
        minutes = self._studies[stored["study_version"]].document["assignment"]["idle_minutes"]
        return bool(now() - stored["last_seen_at"] < timedelta(minutes=minutes))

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
        rows = [
            row for row in self._connection.execute(logged) if row.subject not in self._left_out
        ]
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
        sizes, batch, size = self._log.sizes(), [], 0
        for person in people:
            batch.append(person)
            size += sizes.get(person["id"], 0)
            if size >= BATCH_TRIALS or len(batch) == BATCH_PEOPLE:
                yield self._records(batch)
                batch, size = [], 0
        if batch:
            yield self._records(batch)

    def _records(self, people: list[Row]) -> list[Record]:
        visits = {person["id"]: self._visit(person) for person in people}
        ids = list(visits)
        rounds, quiz, survey = (self._rows(t, ids) for t in (dogs, quiz_answers, survey_answers))
        rated, kept = self._rows(ratings, ids), self._rows(kept_parameters, ids)
        trials, joined = self._log.read(visits)
        records = []
        for person, (who, visit) in zip(people, visits.items(), strict=True):
            rows: dict[str, list[Row]] = {
                "rounds": [_round(visit, person, row) for row in rounds[who]],
                "trials": trials.get(who, []),
                "survey": [self._answer(person, "survey", answer) for answer in survey[who]],
                "ratings": [
                    _rating(visit, self._answer(person, "ratings", answer)) for answer in rated[who]
                ],
                "quiz": [{**row, **timed(visit.start, row["answered_at"])} for row in quiz[who]],
            }
            theirs = {row["name"]: self._redact(row["detail"], who) for row in kept[who]}
            records.append(with_true_times(Record(person, rows, joined.get(who, ()), theirs)))
        return records

    def _visit(self, person: Row) -> Visit:
        design = self._studies[person["study_version"]].design
        schedule = design.schedule(person["condition"], person["block_order"])
        return Visit(person["consented_at"], design, schedule)

    def _rows(self, table: Table, ids: list[int]) -> dict[int, list[Row]]:
        chosen = select(table).where(belongs_to(table, ids)).order_by(*table.primary_key)
        names = table.c.keys()
        grouped: dict[int, list[Row]] = defaultdict(list)
        for row in self._connection.execute(chosen).all():
            grouped[row[0]].append(dict(zip(names, row, strict=True)))
        return grouped

    def _answer(self, person: Row, table: str, stored: Row) -> Row:
        asked = getattr(self._studies[person["study_version"]], table)
        answer, correct = stored["answer"], stored["correct"]
        if asked.get(stored["question"], {"kind": "text"})["kind"] == "text":
            answer = self._redact(answer, person["id"])
        return {**stored, "answer": answer, "correct": None if correct is None else int(correct)}


def _rating(visit: Visit, stored: Row) -> Row:
    return {
        **stored,
        **timed(visit.start, stored["answered_at"]),
        visit.design.kind.keys.round: stored["round"],
        "condition": visit.schedule[stored["round"] - 1].condition,
    }


def _round(visit: Visit, person: Row, stored: Row) -> Row:
    """The condition and the practice flag are as stored, so that `verify` can check them."""
    _, number, *summary = list(stored.values())[:7]
    outcome = Outcome._make(
        [number, *summary, stored["score"], json.loads(stored["cells"] or "{}")]
    )
    return {
        **schedule_cells(visit.design, visit.schedule[number - 1]),
        **outcome_cells(visit.design.kind, outcome),
        **timed(visit.start, stored["finished_at"]),
        "condition": stored["condition"] or person["condition"],
        "practice": stored["practice"],
    }
