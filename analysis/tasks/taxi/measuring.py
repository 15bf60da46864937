"""Taxi's numbers: each lesson against the exact one and the paper's heuristic."""

import math
from dataclasses import dataclass, replace
from functools import cache

import pandas as pd

from analysis.dataset.replay import Replayed
from analysis.results.conditions import ConditionFacts, best_teacher
from analysis.results.kinds import Measures
from analysis.results.record import Results, Words
from analysis.results.replaying import Scored
from analysis.results.summaries import estimate
from teaching.demonstration.taxi import Taxi, baselines
from teaching.demonstration.taxi.optimum import mark
from teaching.demonstration.taxi.questions import BY_ID
from teaching.demonstration.taxi.task import TEACHER_OF

WORDS = Words(
    one="lesson",
    many="lessons",
    achieved="taught the learner in {} of the lessons",
    success="Successful lessons",
)
MEANS = ("waste", "steps_left", "failures", "useful_failures", "untaught")
RATES = ("showed_failure", "shortest")
ROUND_SCORES = ("waste", "steps_left", "useful_failures", *RATES, "not_shown")
TEACHER_COLUMNS = (
    *("condition", "exact_steps"),
    *(f"{way}{end}" for way in ("flexible", "literal") for end in ("", "_least", "_most")),
)

_baselines = cache(baselines)


@dataclass(frozen=True, eq=False)
class TaxiFindings:
    teachers: pd.DataFrame
    lessons: pd.DataFrame
    waste_by_step: pd.DataFrame
    untaught: pd.DataFrame


def benchmark(facts: ConditionFacts, conditions: int) -> ConditionFacts:
    if not (task := facts.build()):
        return facts
    found = _baselines(Taxi(task.size), task.actions)[TEACHER_OF[task.learner]]
    row = {"condition": facts.name, "exact_steps": len(found.exact)}
    for way, spread in found.greedy.items():
        row |= {way: spread.median, f"{way}_least": spread.least, f"{way}_most": spread.most}
    return replace(best_teacher(facts, conditions), own=row)


def score(person: Replayed) -> Scored:
    waste: list[int] = []
    rounds = []
    for log in person.rounds:
        marks, end = mark(log.task, log.states), log.states[-1]
        waste += marks.waste
        rounds.append(
            {
                "round": log.round.number,
                "waste": sum(marks.waste),
                "steps_left": marks.steps_left,
                "useful_failures": sum(bool(x.settled) and not x.worked for x in log.states),
                "showed_failure": int(end.failures > 0),
                "shortest": int(not end.untaught and not any(marks.waste)),
                "not_shown": " ".join(name for name in BY_ID if name in end.untaught),
            }
        )
    return Scored(rounds=rounds, trials={"step_waste": waste})


def summarise(results: Results) -> Results:
    missing = [name for name in (*MEANS, *ROUND_SCORES) if name not in results.rounds]
    rounds = results.rounds.assign(**dict.fromkeys(missing, math.nan))
    lessons = results.outcomes[["condition"]].set_index("condition")
    for name in (*MEANS, *RATES):
        lessons = lessons.join(
            estimate(rounds, name, limits=None if name in RATES else (0, math.inf))
        )
    teachers = [each.own for each in results.conditions if each.own]
    found = TaxiFindings(
        teachers=pd.DataFrame(teachers, columns=TEACHER_COLUMNS),
        lessons=lessons.reset_index() if len(lessons.columns) else pd.DataFrame(),
        waste_by_step=_waste_by_step(results.trials),
        untaught=_untaught(results, rounds.dropna(subset="not_shown")),
    )
    return replace(results, rounds=rounds, own=found)


def _waste_by_step(trials: pd.DataFrame) -> pd.DataFrame:
    """Among the lessons that lasted so long."""
    if "step_waste" not in trials:
        return pd.DataFrame(columns=["condition", "step", "lessons", "waste"])
    steps = trials.dropna(subset="step_waste").groupby(["condition", "step"], observed=True)
    return steps["step_waste"].agg(lessons="size", waste="mean").reset_index()


def _untaught(results: Results, rounds: pd.DataFrame) -> pd.DataFrame:
    """For each thing that a condition's learner needs to see, the lessons that never showed it."""
    rows = []
    for facts in results.conditions:
        ends = rounds.loc[rounds["condition"] == facts.name, "not_shown"]
        if ends.empty or not (task := facts.build()):
            continue
        for name in (name for name in BY_ID if name in task.curriculum.items):
            count = sum(name in end.split() for end in ends)
            rows.append((facts.name, name, str(BY_ID[name]), count, count / len(ends)))
    return pd.DataFrame(rows, columns=["condition", "question", "meaning", "lessons", "share"])


MEASURES = Measures(
    words=WORDS,
    benchmark=benchmark,
    score=score,
    summarise=summarise,
    columns=(*ROUND_SCORES, "step_waste"),
)
