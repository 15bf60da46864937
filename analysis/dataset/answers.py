"""Check a data set's ratings, attention checks and shuffled orders against its studies."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

from analysis.dataset.exclusion import WITHDRAWN
from analysis.dataset.model import Dataset
from analysis.dataset.questions import demographic_questions, fault_in

Fault = tuple[str, int, str, str]
"""The table, the row, the participant and what is wrong."""


def answer_faults(dataset: Dataset) -> Iterator[Fault]:
    people: dict[Any, Any] = {each.participant: each for each in dataset.participants.itertuples()}
    coarse = demographic_questions(dataset.studies.values()) if dataset.public else ()
    misses = Counter[str]()
    for table, row in _rows(dataset):
        person = people[row["participant"]]
        asked = getattr(dataset.studies[person.study_version], table)
        seed = None if math.isnan(person.seed) else int(person.seed)
        misses[person.participant] += row.get("correct") == 0
        if fault := fault_in(row, asked, seed, row["question"] in coarse):
            yield table, row["row"], person.participant, fault
    yield from _unplayed(dataset)
    for name, person in people.items() if "inattentive" in dataset.participants else ():
        if dataset.public and person.exclusion_reason in WITHDRAWN:
            continue
        allowed = dataset.studies[person.study_version].attention_misses
        if (person.attention_misses, person.inattentive) != (misses[name], misses[name] > allowed):
            fault = f"attention_misses should be {misses[name]}"
            fault += f" and inattentive {misses[name] > allowed:d}"
            yield "participants", person.row, name, fault


def _rows(dataset: Dataset) -> Iterator[tuple[str, Any]]:
    """Other survey answers follow from nothing, and an analyst is free to recode them."""
    surveys = (each for study in dataset.studies.values() for each in study.survey.values())
    names = [each["id"] for each in surveys if "answer" in each or "shuffle" in each]
    if dataset.survey is not None:
        chosen = dataset.survey[dataset.survey["question"].isin(names)]
        yield from (("survey", row) for row in chosen.to_dict("records"))
    if dataset.ratings is not None:
        yield from (("ratings", row) for row in dataset.ratings.to_dict("records"))


def _unplayed(dataset: Dataset) -> Iterator[Fault]:
    if dataset.ratings is None or dataset.trials is None:
        return
    key = ["participant", dataset.kind.keys.round, "step"]
    played = dataset.trials.set_index(key).index
    rows: Any = dataset.ratings[~dataset.ratings.set_index(key).index.isin(played)]
    for row in rows.itertuples():
        yield "ratings", row.row, row.participant, "this follows a step that is not in the trials"
