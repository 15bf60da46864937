"""Run the whole analysis."""

import math
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from analysis.dataset.model import Dataset, StudySettings
from analysis.dataset.reading import read_dataset
from analysis.models.formula import parse_formula
from analysis.models.steps import StepsModel, fit_steps
from analysis.models.success import fit_success
from analysis.results import history, sample
from analysis.results.conditions import Design, read_design
from analysis.results.departures import departures
from analysis.results.kinds import measures_of, words_of
from analysis.results.planning import analyse, later_plan_notes, plan_of
from analysis.results.record import Results
from analysis.results.replaying import Scores, combine, replay_jobs, replay_notes
from analysis.results.rounds import (
    people_table,
    require_within_limits,
    rounds_table,
    trials_table,
    with_totals,
)
from analysis.results.summaries import benchmark_table, outcome_table
from analysis.results.survey import summarise_answers
from analysis.results.variables import default_formulas, formula_tables, unpoolable
from analysis.workers import ALONE, Workers
from teaching.errors import InputError
from teaching.progress import Progress


def analyze(
    data: Dataset | pd.DataFrame | Path | str,
    *,
    models: Sequence[str] = (),
    learners: Sequence[Path] = (),
    study: StudySettings | None = None,
    waves: Sequence[str] = (),
    versions: Sequence[str] = (),
    include_tests: bool = False,
    workers: Workers = ALONE,
    progress: Progress | None = None,
) -> Results:
    """Analyse an export, or a table with a row for each round.

    `models` are formulas to fit beside any that the study declares. `learners` are the only files
    whose code is run. `study` gives a bare table its task. `waves` and `versions` keep only those
    participants.
    """
    models = [parse_formula(text).text for text in models]
    whole = _read(data, study, needs_condition=not models)
    dataset, selection = sample.narrow(whole, waves, versions, include_tests)
    measures = measures_of(dataset.kind.name)
    design = measures.describe(read_design(dataset, learners), dataset)
    require_within_limits(dataset, design)

    replays = replay_jobs(dataset, learners, measures.score)
    count = len(design.conditions)
    machines = [partial(measures.benchmark, each, count) for each in design.conditions]
    done = workers.run([*replays, *machines], progress)
    design = replace(design, conditions=done[len(replays) :])

    results = _described(whole, dataset, selection, design, combine(done[: len(replays)]))
    results = measures.summarise(results)
    if not any(measures.steps_matter(each.settings) for each in design.conditions):
        no_benchmarks = results.benchmarks.iloc[:0]
        results = replace(results, steps_matter=False, steps=StepsModel(), benchmarks=no_benchmarks)
    results = _with_models(results, dataset, models)
    return replace(results, departures=departures(results))


def _read(
    data: Dataset | pd.DataFrame | Path | str, study: StudySettings | None, needs_condition: bool
) -> Dataset:
    if isinstance(data, Dataset):
        return replace(data, study=study) if study and not data.studies else data
    if not isinstance(data, pd.DataFrame):
        read_own = study and measures_of(study.design.kind.name).read_csv
        if study and read_own and Path(data).is_file():
            return replace(read_own(Path(data), study), study=study)
        return read_dataset(data, study=study, needs_condition=needs_condition)
    # Through a file, so that a DataFrame meets the very checks that a CSV does.
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "Table.csv")
        data.to_csv(path, index=any(data.index.names))
        try:
            return _read(path, study, needs_condition)
        except InputError as error:
            name = "The DataFrame (its header is row 1)"
            raise InputError(str(error).replace(str(path), name)) from None


def _described(
    whole: Dataset, dataset: Dataset, selection: list[str], design: Design, scores: Scores
) -> Results:
    """The sample and its outcomes, with the comparison of whole conditions."""
    keys, words, conditions = dataset.kind.keys, words_of(dataset.kind), design.conditions
    people = people_table(dataset, design, scores)
    included = people[people["exclusion_reason"] == ""]
    rounds = rounds_table(dataset, design, included, scores)
    outcomes = outcome_table(rounds, conditions, keys.rounds)
    learning = outcome_table(rounds, conditions, keys.rounds, ["condition", keys.round])
    past = history.read_history(whole, people)
    exported = {"pawlab (export)": dataset.software} if dataset.software else {}
    flow = sample.flow_table(people)
    bounds = sample.bounds_table(people, dataset.counted_rounds, scores.replay.failed, keys.rounds)
    if not dataset.studies:
        # A bare table does not say who was assigned and then dropped out.
        flow, bounds = flow.assign(dropped_out=math.nan, dropout_rate=math.nan), bounds.iloc[:0]
    used = set(included.get("study_version", ()))
    studies = [each for each in dataset.studies.values() if each.version in used]
    survey, scales = summarise_answers(dataset, included, rounds)
    return Results(
        name=dataset.name,
        kind=dataset.kind.name,
        keys=keys,
        words=words,
        simulated=dataset.simulated,
        test_runs=bool(people["is_test"].any()),
        studies=[dataset.study] if dataset.study else studies,
        factors=design.factors,
        conditions=conditions,
        notes=[
            *selection,
            *later_plan_notes(studies),
            *design.notes,
            *dataset.damage,
            *replay_notes(dataset, scores.replay, people),
        ],
        selection=selection,
        passed_over=sample.passed_over(whole.participants, dataset.participants),
        history=[*past.notes, *sample.interim_notes(people)],
        software=history.software_versions() | exported,
        replayed=bool(dataset.studies),
        put_back=sample.put_back(included),
        success=fit_success(rounds, within=True, noun=words.one, successful=words.successful),
        steps=fit_steps(rounds, within=True, noun=words.one, successful=words.successful),
        survey=survey,
        participants=with_totals(people, rounds, scores, keys.rounds),
        rounds=rounds,
        trials=trials_table(dataset, rounds, scores),
        flow=flow,
        bounds=bounds,
        overall=outcome_table(rounds.assign(condition="all"), conditions, keys.rounds),
        outcomes=outcomes,
        benchmarks=benchmark_table(outcomes, conditions),
        learning=learning if dataset.is_ordered else learning.iloc[:0],
        scales=scales,
        versions=past.versions,
        changes=past.changes,
        replay_problems=pd.DataFrame(map(asdict, scores.replay.problems)),
    )


def _with_models(results: Results, dataset: Dataset, asked: Sequence[str]) -> Results:
    rounds, key = results.rounds, results.keys.round
    if rounds.empty:
        return results
    factors = [each.name for each in results.factors] or ["condition"] * (len(results.outcomes) > 1)
    by_round = dataset.is_ordered and not results.is_one_way and rounds[key].nunique() > 1
    study, scored = next(iter(results.studies), None), "score" in rounds
    defaults = default_formulas(factors, study, key if by_round else None, scored, results.replayed)
    if not results.has_all_steps:
        defaults = [formula for formula in defaults if not formula.startswith("steps ")]
    declared = [formula for each in results.studies for formula in plan_of(each).models]
    tables = list(formula_tables(results, dataset, " ".join([*declared, *defaults, *asked])))
    analyses = analyse(results.studies, defaults, asked, tables, unpoolable(results))
    return replace(results, analyses=analyses)
