"""Taxi's part of the report."""

from collections.abc import Iterator

import pandas as pd
from markupsafe import Markup

from analysis.report.apa import MISSING, interval, limits, number, percent, whole
from analysis.report.blocks import Block, Chapter, Figure, Section, Table
from analysis.report.design import varying
from analysis.report.tables import Cell, estimate, label, show, table, texts
from analysis.results.record import Results
from analysis.tasks.taxi import figures
from teaching.demonstration.taxi.lessons import TIE_BREAKS, Spread

REFERENCE = Markup(
    "Walsh, T. J., &amp; Goschin, S. (2012). Dynamic teaching in sequential decision making "
    "environments. <i>Proceedings of the Conference on Uncertainty in Artificial Intelligence</i>."
)
WASTE = (
    "A step’s waste is how much longer it made the shortest lesson that begins in the same way: 0 "
    "on any shortest lesson, 1 for marking time, and more for a step that must be undone."
)
HEURISTIC = (
    f"The heuristic is Walsh and Goschin’s Algorithm 1, as the median of {TIE_BREAKS} random "
    "tie-breaks with no step limit. The fixed reading visits every target that it chose, and the "
    "flexible one takes any step that shows the same."
)
TAUGHT = {
    "pickup": "picking up",
    "pickup-dropoff": "picking up and dropping off",
    "movement": "each of the four moves",
    "all": "each of the six actions",
}
LEARNERS = {
    "literal": "kept every conjunction of conditions that fitted, and so needed failures too",
    "cooperative": "took the strictest conjunction of conditions that fitted the successes",
}


def chapter(results: Results) -> Chapter:
    is_scored = bool(results.rounds["waste"].notna().any())
    has_teachers = not results.own.teachers.empty
    figure = Figure(
        "lessons",
        "Lessons against the machine teachers",
        figures.lessons,
        "The length of every lesson in each condition, with lines for the machine teachers, and "
        "the mean waste at each step.",
        f"In A, a cross is a lesson that ran out of steps. {WASTE} B averages the lessons that "
        f"lasted so long, while at least {figures.FEWEST_LESSONS} did.",
        shown=has_teachers and not results.rounds.empty,
    )
    blocks: list[Block] = [figure, _teachers(results), _lessons(results), _untaught(results)]
    columns = {"Waste": "waste", "Failures": "failures", "Steps to finish": "steps_left"}
    return Chapter(
        sections=[Section("lessons", "How they taught", blocks)],
        columns={head: texts(results.rounds[name], whole) for head, name in columns.items()},
        procedure=list(_procedure(results)) if results.replayed else [],
        analysis=[WASTE] * is_scored + [HEURISTIC] * has_teachers,
        findings={"How they taught": list(_findings(results)) if is_scored else []},
        references=[REFERENCE],
    )


def _spread(way: str) -> Cell:
    return lambda row: str(Spread(row[way], row[f"{way}_least"], row[f"{way}_most"]))


def _teachers(results: Results) -> Table:
    rows = results.outcomes.astype({"condition": str}).merge(results.own.teachers)
    columns = {
        "Condition": label(results),
        "People, when successful": estimate("steps"),
        "Exact teacher": show("exact_steps", whole),
        "Heuristic, flexible": _spread("flexible"),
        "Heuristic, fixed": _spread("literal"),
    }
    note = f"People’s means have 95% confidence intervals, and the heuristic its range. {HEURISTIC}"
    return table("teachers", "Steps in a lesson", rows, columns, note)


def _lessons(results: Results) -> Table:
    columns = {
        "Condition": label(results),
        "Waste": estimate("waste"),
        "As short as possible": estimate("shortest", rate=True),
        "Showed a failure": estimate("showed_failure", rate=True),
        "Failures": estimate("failures"),
        "Useful failures": estimate("useful_failures"),
    }
    note = (
        "Over all lessons, with 95% confidence intervals. A failure is any action that did not "
        "work, meant or not. It is useful if the learner still needed to see it, which a "
        "cooperative learner never does."
    )
    return table("lessons", "Waste and failures, per lesson", results.own.lessons, columns, note)


def _untaught(results: Results) -> Table:
    found = results.own.untaught
    shares = found.set_index(["meaning", "condition"])["share"]

    def share_in(condition: str) -> Cell:
        return lambda row: percent(shares.get((row["meaning"], condition)))

    columns = {"Never shown": show("meaning", str)}
    columns |= {words: share_in(name) for name, words in results.labels.items()}
    note = (
        f"The share of all lessons that ended without it. “{MISSING}” marks what a learner does "
        "not need to see."
    )
    rows = found.drop_duplicates("meaning")
    return table("untaught", "What was left untaught", rows, columns, note)


def _procedure(results: Results) -> Iterator[str]:
    conditions = results.conditions
    grid = varying(conditions, lambda each: f"{each.size} × {each.size}")
    yield (
        "In each lesson, participants drove a taxi to show a watching learner when an action works "
        f"(Walsh & Goschin, 2012). The grid was {grid}, with stops in two opposite corners and one "
        "passenger. Any action could be tried at any time; one that failed cost a step."
    )
    yield f"They taught {varying(conditions, lambda each: TAUGHT[each.actions])}."
    yield f"The learner {varying(conditions, lambda each: LEARNERS[each.learner])}."
    seen = {"live": "shown as illustrated cards", "hidden": "hidden"}
    yield f"What it had yet to learn was {varying(conditions, lambda each: seen[each.scanner])}."
    yield (
        "A lesson ended when the learner predicted every reachable situation, or after "
        f"{varying(conditions, lambda each: f'{each.max_steps} steps')}."
    )


def _findings(results: Results) -> Iterator[str]:
    rows = results.own.lessons.astype({"condition": str}).merge(results.own.teachers)
    for row in rows.to_dict("records"):
        if pd.notna(row["waste"]):
            yield (
                f"In “{results.labels[row['condition']]}”, where the shortest lesson has "
                f"{row['exact_steps']} steps, participants wasted {number(row['waste'])} steps a "
                f"lesson{interval(limits(row, 'waste'))}, and showed a failed action in "
                f"{percent(row['showed_failure'])} of lessons."
            )
