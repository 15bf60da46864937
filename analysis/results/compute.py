"""Run the whole analysis."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from analysis.dataset.consistency import refuse
from analysis.dataset.model import Dataset, StudySettings
from analysis.dataset.reading import read_dataset
from analysis.models.steps import fit_steps
from analysis.models.success import fit_success
from analysis.results import history, sample
from analysis.results.conditions import Design, read_design
from analysis.results.kinds import measures_of
from analysis.results.record import Results, Words
from analysis.results.replaying import Scores, combine, replay_jobs, replay_notes
from analysis.results.summaries import benchmark_table, outcome_table
from analysis.results.survey import summarise_survey
from analysis.workers import ALONE, Workers
from teaching.errors import InputError
from teaching.progress import Progress

BOOKKEEPING = ["condition", "excluded", "is_test", "simulated", "elapsed_ms", "recorded_at", "row"]


def analyze(
    data: Dataset | pd.DataFrame | Path | str,
    *,
    learners: Sequence[Path] = (),
    study: StudySettings | None = None,
    waves: Sequence[str] = (),
    versions: Sequence[str] = (),
    include_tests: bool = False,
    workers: Workers = ALONE,
    progress: Progress | None = None,
) -> Results:
    """Analyse an export, or a table with a row for each round.

    `learners` are the only files whose code is run. `study` gives a bare table its task.
    `waves` and `versions` keep only those participants.
    """
    whole = _read(data, study)
    dataset, selection = sample.narrow(whole, waves, versions, include_tests)
    kind = "feedback"
    measures = measures_of(kind)
    words = measures.words or Words()
    design = read_design(dataset, learners, study)
    if measures.describe:
        design = measures.describe(design, dataset)
    _require_within_limits(dataset, design)

    replays = replay_jobs(dataset, learners, measures.score)
    benchmark, count = measures.benchmark, len(design.conditions)
    machines = [partial(benchmark, each, count) for each in design.conditions] if benchmark else []
    done = workers.run([*replays, *machines], progress)
    scores, conditions = combine(done[: len(replays)]), done[len(replays) :] or design.conditions

    people = _people(dataset, design, scores)
    included = people[people["exclusion_reason"] == ""]
    rounds = _rounds(dataset, design, included, scores)
    outcomes = outcome_table(rounds, conditions, words.many)
    past = history.read_history(whole, people)
    exported = {"pawlab (export)": dataset.software} if dataset.software else {}
    used = set(included.get("study_version", ()))
    flow = sample.flow_table(people)
    bounds = sample.bounds_table(people, dataset.counted_rounds, scores.replay.failed, words.many)
    if not dataset.studies:
        # A bare table does not say who was assigned and then dropped out.
        flow, bounds = flow.assign(dropped_out=math.nan, dropout_rate=math.nan), bounds.iloc[:0]
    results = Results(
        name=dataset.name,
        kind=kind,
        words=words,
        simulated=dataset.simulated,
        test_runs=bool(people["is_test"].any()),
        studies=[x for x in dataset.studies.values() if x.version in used] or [study] * bool(study),
        conditions=conditions,
        notes=[*selection, *design.notes, *dataset.damage, *replay_notes(scores.replay, people)],
        selection=selection,
        history=[*past.notes, *sample.interim_notes(people)],
        software=history.software_versions() | exported,
        replayed=bool(dataset.studies),
        put_back=int(included["idle"].sum()) if "idle" in included else 0,
        success=fit_success(rounds, within=True, noun=words.one, successful=words.successful),
        steps=fit_steps(rounds, within=True, noun=words.one, successful=words.successful),
        survey=[]
        if dataset.survey is None
        else summarise_survey(dataset.survey, included, dataset.studies.values()),
        participants=_with_totals(people, rounds, scores, words),
        rounds=rounds,
        trials=_trials(dataset, included, scores),
        flow=flow,
        bounds=bounds,
        overall=outcome_table(rounds.assign(condition="all"), conditions, words.many),
        outcomes=outcomes,
        benchmarks=benchmark_table(outcomes, conditions),
        learning=outcome_table(rounds, conditions, words.many, ["condition", words.one]),
        versions=past.versions,
        changes=past.changes,
        replay_problems=pd.DataFrame(map(asdict, scores.replay.problems)),
    )
    return measures.summarise(results) if measures.summarise else results


def _read(data: Dataset | pd.DataFrame | Path | str, study: StudySettings | None) -> Dataset:
    if isinstance(data, Dataset):
        return data
    if not isinstance(data, pd.DataFrame):
        if study and Path(data).is_file() and (read_own := measures_of("feedback").read_csv):
            return read_own(Path(data), study)
        return read_dataset(data, study=study)
    # Through a file, so that a DataFrame meets the very checks that a CSV does.
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "Table.csv")
        data.to_csv(path, index=any(data.index.names))
        try:
            return _read(path, study)
        except InputError as error:
            name = "The DataFrame (its header is row 1)"
            raise InputError(str(error).replace(str(path), name)) from None


def _step_limits(design: Design) -> dict[str, float]:
    return {each.name: each.step_limit or math.nan for each in design.conditions}


def _require_within_limits(dataset: Dataset, design: Design) -> None:
    """An export's steps are checked by its replay, and a bare table's here."""
    if dataset.studies:
        return
    rounds, limits = dataset.counted_rounds, _step_limits(design)
    refuse(
        dataset.path,
        rounds,
        rounds["steps"] > rounds["condition"].astype(str).map(limits),
        lambda row: (
            f"steps is {row.steps:g}, and the study file allows {limits[row.condition]} in "
            f"condition {row.condition}. Is it this table's study?"
        ),
    )


def _people(dataset: Dataset, design: Design, scores: Scores) -> pd.DataFrame:
    people = dataset.participants
    if dataset.studies:
        designs = {version: each.design for version, each in dataset.studies.items()}
        each = {v: d.rounds * len(next(iter(d.orders.values()))) for v, d in designs.items()}
        planned = people["study_version"].map(each)
    else:
        planned = pd.Series(
            dataset.counted_rounds["participant"].value_counts().max(), people.index
        )
    kept = people.filter(["participant", "condition", "wave", "study_version", "is_test", "idle"])
    return kept.assign(
        condition=pd.Categorical(design.assigned, [each.name for each in design.conditions]),
        exclusion_reason=sample.exclusion_reasons(people, scores.replay.failed),
        planned=planned.astype(int),
    )


def _rounds(
    dataset: Dataset, design: Design, included: pd.DataFrame, scores: Scores
) -> pd.DataFrame:
    own = dataset.counted_rounds.drop(columns=BOOKKEEPING, errors="ignore")
    rounds = included[["participant", "condition"]].merge(own)
    if rounds["steps"].isna().any():
        limits = rounds["condition"].astype(str).map(_step_limits(design))
        rounds["steps"] = rounds["steps"].fillna(limits)
    return rounds.merge(scores.rounds, how="left") if len(scores.rounds) else rounds


def _trials(dataset: Dataset, included: pd.DataFrame, scores: Scores) -> pd.DataFrame:
    if dataset.trials is None:
        return pd.DataFrame()
    own = dataset.trials.drop(columns=BOOKKEEPING, errors="ignore").join(scores.trials)
    return included[["participant", "condition"]].merge(own)


def _with_totals(
    people: pd.DataFrame, rounds: pd.DataFrame, scores: Scores, words: Words
) -> pd.DataFrame:
    totals = rounds.groupby("participant")["success"].agg(["size", "sum"]).astype("Int64")
    people = people.drop(columns=["is_test", "idle", "planned"], errors="ignore")
    people = people.join(totals.set_axis([words.many, "successes"], axis=1), on="participant")
    return people.merge(scores.people, how="left") if len(scores.people) else people
