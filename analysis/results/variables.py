"""The tables that a formula may draw on: rounds, ratings and trials."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from analysis.dataset.model import Dataset, StudySettings
from analysis.dataset.questions import values_of
from analysis.dataset.tables import tables
from analysis.models.plan import default_models
from analysis.results.kinds import measures_of
from analysis.results.record import Results
from analysis.results.rounds import BOOKKEEPING
from analysis.results.survey import SCALES

WHEN_SUCCESSFUL = "steps_when_successful"
OF_A_PERSON = ("wave", "study_version", "block_order", "device", "too_fast")
MOST_DEFAULT_RATINGS = 4


def default_formulas(
    factors: Sequence[str],
    study: StudySettings | None,
    round_key: str | None,
    scored: bool = False,
    rated: bool = True,
) -> list[str]:
    """What a design calls for when its study declares no model."""
    asked = study.ratings.values() if study and rated else ()
    ratings = [x["id"] for x in asked if x["kind"] in SCALES and x.get("answer") is None]
    outcomes: Sequence[str] = ["success", "steps", *["score"] * scored]
    if study:
        measures = measures_of(study.design.kind.name)
        racing = any(map(measures.steps_matter, study.conditions.values()))
        outcomes = measures.outcomes or [name for name in outcomes if racing or name != "steps"]
    return [
        *default_models(outcomes, factors, round_key),
        *default_models(ratings[:MOST_DEFAULT_RATINGS], factors),
    ]


def formula_columns(study: StudySettings) -> list[str]:
    """Every column that the study's data will offer a formula."""
    exported = tables([study.design])
    names = [
        *(name for table in ("rounds", "trials") for name in exported[table].names),
        *(WHEN_SUCCESSFUL, *OF_A_PERSON),
        *(*study.survey, *study.ratings, *study.kept_parameters),
        *measures_of(study.design.kind.name).columns,
    ]
    return [name for name in dict.fromkeys(names) if name not in BOOKKEEPING]


def unpoolable(results: Results) -> dict[str, str]:
    """The factors and questions whose meaning differs between the study versions."""
    factors = (each.name for study in results.studies for each in study.design.factors)
    meanings = Counter(each.question for each in results.survey)
    return {
        name: f"the study versions differ in their design or settings, which {name} would pool."
        for name in (() if results.factors else factors)
    } | {
        name: f"{name} differs between the study versions that are pooled."
        for name, count in meanings.items()
        if count > 1
    }


def formula_tables(results: Results, dataset: Dataset, formulas: str) -> Iterator[pd.DataFrame]:
    """A formula takes the first that has its columns.

    The trials, being many, gain only the columns that `formulas` mention.
    """
    key = ["participant", results.keys.round]
    rounds = _joined(results.rounds.dropna(axis=1, how="all"), dataset.counted_rounds, key)
    rounds = _joined(rounds, results.rounds, key).drop(columns=BOOKKEEPING, errors="ignore")
    rounds = rounds.assign(**{WHEN_SUCCESSFUL: rounds["steps"].where(rounds["success"])})
    kept = [name for x in results.studies for name in x.kept_parameters]
    own = dataset.participants.filter(["participant", *dict.fromkeys([*OF_A_PERSON, *kept])])
    survey = _wide(dataset.survey, ["participant"], [x.survey for x in results.studies])
    for people in (own, survey, results.participants):
        rounds = _joined(rounds, people, ["participant"])
    ratings = _wide(dataset.ratings, [*key, "step"], [x.ratings for x in results.studies])
    # A question that is asked once a round is a column of the rounds too.
    given = ratings.drop(columns="step").groupby(key)
    once = given.first().loc[:, given.count().max() <= 1].reset_index()
    yield (rounds := _joined(rounds, once, key))
    asked = [name for name in ratings.columns if name not in (*key, "step")]
    wanted = [name for name in rounds.columns if name in key or name in formulas]
    trials = [_joined(results.trials, rounds[wanted], key)] if len(results.trials) else []
    yield from trials
    # A rating goes with the step before it, and so with that step's day.
    ratings = _joined(ratings.merge(rounds[key]), rounds, key)
    for steps in trials:
        ratings = _joined(ratings, steps, [*key, "step"])
    # Alone, a question has no row where it was not asked, so none counts as left out.
    for name in (name for name in asked if name in formulas):
        yield ratings.drop(columns=list(set(asked) - {name})).dropna(subset=name)
    yield ratings


def _joined(table: pd.DataFrame, more: pd.DataFrame, key: list[str]) -> pd.DataFrame:
    """Where both have a column, the first table's stands."""
    new = [name for name in more if name not in table]
    return table.merge(more[[*key, *new]], how="left", on=key) if new else table


def _wide(
    answers: pd.DataFrame | None, key: list[str], versions: Sequence[Mapping[str, Any]]
) -> pd.DataFrame:
    """A column for each question that is not typed: numbers, or options in their order."""
    questions = {name: each for asked in versions for name, each in asked.items()}
    if answers is None:
        return pd.DataFrame({name: pd.Series(dtype=str if name == key[0] else int) for name in key})
    wide = answers.pivot(index=key, columns="question", values="answer")
    columns: dict[str, Any] = {}
    for name, question in questions.items():
        if name in key:
            continue
        given = wide[name] if name in wide else pd.Series(None, wide.index, str)
        if question["options"]:
            order = dict.fromkeys([*values_of(question), *given.dropna()])
            columns[name] = pd.Categorical(given, list(order))
        elif question["kind"] != "text":
            numbers = pd.to_numeric(given, errors="coerce")
            # A public export gives a demographic number as its band.
            columns[name] = numbers if numbers.count() == given.count() else given
    return pd.DataFrame(columns, wide.index).reset_index()
