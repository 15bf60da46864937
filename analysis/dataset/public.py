"""Make records fit to post with a paper. The columns declared private go in the writer."""

import secrets
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from analysis.dataset.columns import PARTICIPANTS
from analysis.dataset.exclusion import WITHDRAWN
from analysis.dataset.model import StudySettings
from analysis.dataset.writing import Record, Row

SMALLEST_GROUP = 5
WITHHELD = "withheld"
MOST_BANDS = 15
_FOR_THE_FLOW_TABLE = (
    "participant",
    "condition",
    "status",
    "excluded",
    "exclusion_reason",
    "departure",
    "erased",
    "study_version",
    "wave",
    "is_test",
    "simulated",
)


class Publisher:
    """Renames people at random, and keeps no way back."""

    def __init__(
        self,
        studies: Sequence[StudySettings],
        people: Sequence[Row],
        answers: Iterable[tuple[Row, Row]],
    ) -> None:
        """`answers` pairs each survey answer with its participant, to find the rare ones."""
        self._studies = {study.version: study for study in studies}
        self.people = secrets.SystemRandom().sample(people, len(people))
        """In the order to write them, which says nothing of who came first."""
        digits = len(str(len(people)))
        self._names = {
            person["participant"]: f"anon{number:0{digits}}"
            for number, person in enumerate(self.people, 1)
        }
        self._group_sizes = Counter(
            (answer["question"], self._coarse(person, answer))
            for person, answer in answers
            if person["exclusion_reason"] not in WITHDRAWN
        )

    def record(self, record: Record) -> Record:
        person = {**record.participant}
        person["participant"] = self._names[person["participant"]]
        if person["exclusion_reason"] in WITHDRAWN:
            nothing = {c.name: False if c.kind == "flag" else None for c in PARTICIPANTS.columns}
            return Record(nothing | {name: person[name] for name in _FOR_THE_FLOW_TABLE})
        if not record.trials:
            person["seed"] = None
        answers = ((row["question"], self._answer(person, row)) for row in record.survey)
        survey = [{"question": name, "answer": text} for name, text in answers if text is not None]
        return replace(record, participant=person, survey=survey)

    def change(self, change: Row, waves: Sequence[Row]) -> Row:
        """The subject stays only if it is a name that the data set has anyway."""
        subject = change["subject"]
        known = {wave["wave"] for wave in waves} | set(self._studies)
        known.update(name for study in self._studies.values() for name in study.conditions)
        return {**change, "subject": self._names.get(subject, subject if subject in known else "")}

    def _question(self, person: Row, answer: Row) -> Row:
        # An answer to a question that the study does not have could be anything.
        survey = self._studies[person["study_version"]].survey
        return survey.get(answer["question"], {"kind": "text"})

    def _coarse(self, person: Row, answer: Row) -> str | None:
        question = self._question(person, answer)
        if question["kind"] == "text":
            return None
        if question["kind"] == "number" and question["demographic"]:
            return _band(int(answer["answer"]), question["max"] - question["min"])
        return str(answer["answer"])

    def _answer(self, person: Row, answer: Row) -> str | None:
        coarse = self._coarse(person, answer)
        if coarse is None or not self._question(person, answer)["demographic"]:
            return coarse
        common = self._group_sizes[answer["question"], coarse] >= SMALLEST_GROUP
        return coarse if common else WITHHELD


def _band(number: int, spread: int) -> str:
    """Decades for an age, and wider powers of ten for a question that allows more.

    >>> _band(34, 120), _band(52_000, 1_000_000)
    ('30 to 39', '0 to 99999')
    """
    width = 10
    while spread > width * MOST_BANDS:
        width *= 10
    low = number // width * width
    return f"{low} to {low + width - 1}"
