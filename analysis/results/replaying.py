"""Replay every log, in parts that can run side by side, and collect the task's scores."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.dataset.model import Dataset
from analysis.dataset.parts import in_parts
from analysis.dataset.replay import Replayed
from analysis.dataset.verify import Verification, merged, verify_dataset


@dataclass(frozen=True)
class Scored:
    """New columns for one person."""

    person: Mapping[str, object] = field(default_factory=dict)
    rounds: Sequence[Mapping[str, object]] = ()
    """A row for each round, with the round's number under its column's name."""
    trials: Mapping[str, Sequence[float]] = field(default_factory=dict)
    """Columns with a value for each of the person's trials, in order."""


Scorer = Callable[[Replayed], Scored]


@dataclass(frozen=True)
class Scores:
    replay: Verification
    people: pd.DataFrame
    rounds: pd.DataFrame
    trials: pd.DataFrame
    """With the index of the data set's trials."""


def replay_jobs(
    dataset: Dataset, learners: Sequence[Path], score: Scorer | None
) -> list[Callable[[], Scores]]:
    if dataset.trials is None or not dataset.studies or dataset.lacks_answers:
        return []
    return [partial(_replay, part, learners, score) for part in in_parts(dataset)]


def _replay(dataset: Dataset, learners: Sequence[Path], score: Scorer | None) -> Scores:
    trials = dataset.trials
    assert trials is not None
    everyone = dataset.participants
    included = set(everyone.loc[everyone["exclusion_reason"] == "", "participant"])
    people: list[dict[str, object]] = []
    rounds: list[dict[str, object]] = []
    columns: dict[str, np.ndarray] = {}

    def visit(person: Replayed) -> None:
        if score is None or person.participant not in included:
            return
        scored, who = score(person), {"participant": person.participant}
        people.append({**who, **scored.person})
        rounds.extend({**who, **row} for row in scored.rounds)
        rows = [place for log in person.rounds for place in log.rows]
        for name, values in scored.trials.items():
            if name not in columns:
                columns[name] = np.full(len(trials), np.nan)
            columns[name][rows] = values

    replay = verify_dataset(dataset, learners, visit)
    steps = pd.DataFrame(columns, trials.index)
    return Scores(replay, pd.DataFrame(people), pd.DataFrame(rounds), steps)


def combine(parts: Sequence[Scores]) -> Scores:
    people, rounds, trials = (
        pd.concat([getattr(part, name) for part in parts] or [pd.DataFrame()])
        for name in ("people", "rounds", "trials")
    )
    return Scores(merged([part.replay for part in parts]), people, rounds, trials)


def replay_notes(dataset: Dataset, replay: Verification, people: pd.DataFrame) -> list[str]:
    untyped = "This public export leaves out what people typed, so its trials were not replayed."
    notes = [
        *[untyped] * dataset.lacks_answers,
        *replay.notes,
        *(
            f"{why} Until then it is not replayed or scored."
            for why in dict.fromkeys(replay.unchecked.values())
        ),
    ]
    if replay.problems:
        failed = people[people["participant"].isin(list(replay.failed))]
        errors = list(failed["exclusion_reason"]).count("error")
        notes.append(
            f"The export does not verify. Participants whose rows do not follow: "
            f"{len(replay.problems):,}; excluded for it, as experiment error: {errors:,}. "
            f"The first is {replay.problems[0]}"
            + " If a file was edited or rounded after the export, export again."
            * bool(errors)
        )
    return notes
