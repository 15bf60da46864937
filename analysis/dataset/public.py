"""Make records fit to post with a paper. The columns declared private go in the writer."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from analysis.dataset.columns import ATTENTION, PARTICIPANTS
from analysis.dataset.exclusion import WITHDRAWN
from analysis.dataset.model import StudySettings
from analysis.dataset.questions import demographic_questions, values_of
from analysis.dataset.writing import Record, Row

SMALLEST_GROUP = 5
WITHHELD = "withheld"
MOST_BANDS = 15
_BANDED = ("number", "slider")
_OF_A_PERSON = (*PARTICIPANTS.columns, *ATTENTION)
_FOR_THE_FLOW_TABLE = (
    "participant",
    "condition",
    "block_order",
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
        self._demographic = demographic_questions(studies)
        self._shown = self._fit_to_show(answers)

    def _fit_to_show(self, answers: Iterable[tuple[Row, Row]]) -> dict[str, set[str]]:
        """For each demographic question, the answers that can be published."""
        sizes: dict[str, Counter[str]] = defaultdict(Counter)
        given: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        for person, answer in answers:
            # Anyone can tell the bots from the people, so they are no crowd to hide in.
            if person["is_test"] or person["exclusion_reason"] in WITHDRAWN:
                continue
            if answer["question"] in self._demographic and (coarse := self._coarse(person, answer)):
                sizes[answer["question"]][coarse] += 1
                given[answer["question"]][person["study_version"]].add(coarse)
        return {
            name: _common(
                sizes[name],
                [(self._studies[version].survey[name], each) for version, each in found.items()],
            )
            for name, found in given.items()
        }

    def record(self, record: Record) -> Record:
        person = {**record.participant}
        person["participant"] = self._names[person["participant"]]
        if person["exclusion_reason"] in WITHDRAWN:
            nothing = {c.name: False if c.kind == "flag" else None for c in _OF_A_PERSON}
            return Record(nothing | {name: person.get(name) for name in _FOR_THE_FLOW_TABLE})
        if not (record.rows.get("trials") or record.joined_trials):
            person["seed"] = None
        answers = ((row, self._answer(person, row)) for row in record.rows["survey"])
        survey = [{**row, "answer": text} for row, text in answers if text is not None]
        asked = self._studies[person["study_version"]].ratings
        untyped = {name for name, each in asked.items() if each["kind"] != "text"}
        fit = untyped - self._demographic
        ratings = [row for row in record.rows.get("ratings", ()) if row["question"] in fit]
        rows = {**record.rows, "survey": survey, "ratings": ratings}
        return replace(record, participant=person, rows=rows, kept={})

    def change(self, change: Row, waves: Sequence[Row]) -> Row:
        """The subject stays only if it is a name that the data set has anyway."""
        subject = change["subject"]
        known = {wave["wave"] for wave in waves} | set(self._studies)
        known.update(name for study in self._studies.values() for name in study.conditions)
        known.update(cell.name for study in self._studies.values() for cell in study.design.cells)
        return {**change, "subject": self._names.get(subject, subject if subject in known else "")}

    def _question(self, person: Row, answer: Row) -> Row:
        # An answer to a question that the study does not have could be anything.
        survey = self._studies[person["study_version"]].survey
        return survey.get(answer["question"], {"kind": "text"})

    def _coarse(self, person: Row, answer: Row) -> str | None:
        question = self._question(person, answer)
        if question["kind"] == "text":
            return None
        if question["kind"] in _BANDED and question["id"] in self._demographic:
            return _band(int(answer["answer"]), question["max"] - question["min"])
        return str(answer["answer"])

    def _answer(self, person: Row, answer: Row) -> str | None:
        coarse = self._coarse(person, answer)
        if coarse is None or answer["question"] not in self._demographic:
            return coarse
        return coarse if coarse in self._shown.get(answer["question"], ()) else WITHHELD


def _common(sizes: Counter[str], versions: Sequence[tuple[Row, set[str]]]) -> set[str]:
    """Answers given by enough people, less the smallest while a withheld one could be deduced.

    `versions` pairs each wording of the question with the answers that were given to it.
    """
    shown = {answer for answer, size in sizes.items() if size >= SMALLEST_GROUP}
    while True:
        for question, given in versions:
            offered = _possible_answers(question)
            # A templated option is spelled one way in the study, and others in the answers.
            ruled_out = shown & (given | offered)
            if given - shown and ruled_out and len(offered) - len(ruled_out) < 2:
                shown.remove(min(ruled_out, key=lambda answer: (sizes[answer], answer)))
                break
        else:
            return shown


def _possible_answers(question: Row) -> set[str]:
    low, high = question["min"], question["max"]
    if question["kind"] == "scale":
        return set(map(str, range(low, high + 1)))
    if question["kind"] not in _BANDED:
        return set(values_of(question))
    numbers = (*range(low, high, _band_width(high - low)), high)
    return {_band(number, high - low) for number in numbers}


def _band(number: int, spread: int) -> str:
    """Decades for an age, and wider powers of ten for a question that allows more.

    >>> _band(34, 120), _band(52_000, 1_000_000)
    ('30 to 39', '0 to 99999')
    """
    width = _band_width(spread)
    low = number // width * width
    return f"{low} to {low + width - 1}"


def _band_width(spread: int) -> int:
    width = 10
    while spread > width * MOST_BANDS:
        width *= 10
    return width
