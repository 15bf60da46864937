"""Run the whole analysis."""

import math
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from analysis.dataset.model import Dataset, StudySettings
from analysis.dataset.reading import read_dataset
from analysis.dataset.verify import Verification
from analysis.models.steps import fit_steps
from analysis.models.success import fit_success, fit_trend
from analysis.results import baselines as yardsticks
from analysis.results import history, sample, summaries
from analysis.results.conditions import Design, gamma_series, read_design
from analysis.results.record import Results
from analysis.results.scores import account_table, combine, scoring_jobs
from analysis.results.survey import summarise_survey
from analysis.workers import ALONE, Workers
from teaching.errors import InputError
from teaching.progress import Progress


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
    """Analyse an export, or a table with participant, condition, dog, success and steps.

    `learners` are the only files whose code is run. `study` gives a bare table its task.
    `waves` and `versions` keep only those participants.
    """
    whole = _read(data)
    dataset, selection = sample.narrow(whole, waves, versions, include_tests)
    design = read_design(dataset, learners, study)
    replays = scoring_jobs(dataset, learners)
    done = workers.run([*replays, *(each.measured for each in design.conditions)], progress)
    scores, design = combine(done[: len(replays)]), replace(design, conditions=done[len(replays) :])
    replay = scores.replay

    people = _people(dataset, design, replay)
    included = people[people["exclusion_reason"] == ""]
    owners = included[["participant", "condition"]]
    baselines = yardsticks.baseline_table(design.conditions)
    dogs = _dogs(owners.merge(dataset.dogs[["participant", "dog", "success", "steps"]]), baselines)
    dogs = dogs.merge(scores.dogs, how="left")
    trials = owners.merge(scores.trials)
    scored = _scored_people(people, dogs, scores.people)
    past = history.read_history(whole, people)
    exported = {"pawlab (export)": dataset.software} if dataset.software else {}
    answers = dataset.survey
    flow = sample.flow_table(people)
    bounds = sample.bounds_table(people, dataset.dogs, replay.failed)
    if dataset.trials is None:
        # A bare table does not say who was assigned and then dropped out.
        flow, bounds = flow.assign(dropped_out=math.nan, dropout_rate=math.nan), bounds.iloc[:0]
    return Results(
        name=dataset.name,
        simulated=dataset.simulated,
        test_runs=bool(people["is_test"].any()),
        conditions=design.conditions,
        notes=[*selection, *design.notes, *dataset.damage, *_replay_notes(replay, people)],
        selection=selection,
        history=past.notes,
        software=history.software_versions() | exported,
        replayed=dataset.trials is not None,
        success=fit_success(dogs),
        steps=fit_steps(dogs),
        trends=[fit_trend(dogs, series) for series in gamma_series(design.conditions)],
        survey=[]
        if answers is None
        else summarise_survey(answers, included, dataset.studies.values()),
        participants=scored,
        dogs=dogs,
        trials=trials,
        flow=flow,
        bounds=bounds,
        overall=summaries.outcome_table(dogs.assign(condition="all"), design.conditions),
        outcomes=summaries.outcome_table(dogs, design.conditions),
        baselines=baselines,
        published=yardsticks.published_table(design.conditions),
        no_model=yardsticks.no_model_table(design.conditions),
        trained_by_step=summaries.curve_table(dogs, design.conditions),
        learning=summaries.outcome_table(dogs, design.conditions, ["condition", "dog"]),
        feedback=summaries.feedback_table(trials, design.conditions),
        regret=summaries.regret_table(dogs),
        strategies=summaries.strategy_table(dogs),
        accounts=account_table(scored),
        versions=past.versions,
        changes=past.changes,
        replay_problems=pd.DataFrame(map(asdict, replay.problems)),
    )


def _read(data: Dataset | pd.DataFrame | Path | str) -> Dataset:
    if isinstance(data, Dataset):
        return data
    if not isinstance(data, pd.DataFrame):
        return read_dataset(data)
    # Through a file, so that a DataFrame meets the very checks that a CSV does.
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "Dogs.csv")
        data.to_csv(path, index=any(data.index.names))
        try:
            return read_dataset(path)
        except InputError as error:
            name = "The DataFrame (its header is row 1)"
            raise InputError(str(error).replace(str(path), name)) from None


def _people(dataset: Dataset, design: Design, replay: Verification) -> pd.DataFrame:
    people = dataset.participants
    if dataset.studies:
        planned = people["study_version"].map({v: each.dogs for v, each in dataset.studies.items()})
    else:
        planned = pd.Series(dataset.dogs["participant"].value_counts().max(), people.index)
    return people.filter(["participant", "condition", "wave", "study_version", "is_test"]).assign(
        condition=pd.Categorical(design.assigned, [each.name for each in design.conditions]),
        exclusion_reason=sample.exclusion_reasons(people, replay.failed),
        planned_dogs=planned.astype(int),
    )


def _dogs(dogs: pd.DataFrame, baselines: pd.DataFrame) -> pd.DataFrame:
    """Add the steps over each baseline. For a failed dog, that is a lower bound."""
    own = baselines.set_index("condition").loc[dogs["condition"]]
    return dogs.assign(
        over_published=dogs["steps"] - own["published_steps"].to_numpy(),
        over_computed=dogs["steps"] - own["steps"].to_numpy(),
    )


def _scored_people(
    people: pd.DataFrame, dogs: pd.DataFrame, accounts: pd.DataFrame
) -> pd.DataFrame:
    own = dogs.groupby("participant")
    counts = own.agg(dogs=("success", "size"), successes=("success", "sum")).astype("Int64")
    totals = counts.join(own[["regret", "out_of_reach"]].sum(min_count=1))
    people = people.drop(columns=["is_test", "planned_dogs"])
    return people.join(totals, on="participant").merge(accounts, how="left")


def _replay_notes(replay: Verification, people: pd.DataFrame) -> list[str]:
    notes = [
        *replay.notes,
        *(f"{why} Until then it is not replayed or scored." for why in replay.unchecked.values()),
    ]
    if replay.problems:
        errors = list(people["exclusion_reason"]).count("error")
        notes.append(
            f"The export does not verify. Participants whose rows do not follow: "
            f"{len(replay.problems):,}; excluded for it, as experiment error: {errors:,}. "
            f"The first is {replay.problems[0]}"
            + " If a file was edited or rounded after the export, export again."
            * bool(errors)
        )
    return notes
