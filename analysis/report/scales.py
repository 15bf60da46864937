"""Ratings and scales, by condition."""

from collections import Counter
from collections.abc import Iterator

import pandas as pd

from analysis.report.apa import italic, number, whole
from analysis.report.blocks import Section, paragraph
from analysis.report.outcomes import spread
from analysis.report.tables import estimate, label, show, table
from analysis.results.record import Results
from analysis.results.survey import Answers
from analysis.wording import counted

MOST_IN_TEXT = 6


def _scales(results: Results) -> Iterator[tuple[Answers, pd.DataFrame]]:
    scales = results.scales
    for answers in results.survey if len(scales) else ():
        own = scales[
            (scales["question"] == answers.question) & (scales["prompt"] == answers.prompt)
        ]
        if len(own):
            yield answers, own


def scales_section(results: Results) -> Section:
    tables = []
    for place, (answers, rows) in enumerate(_scales(results), 1):
        repeated = bool((rows["answers"] > rows["participants"]).any())
        columns = {
            "Condition": label(results),
            "Participants": show("participants", whole),
            **({"Answers": show("answers", whole)} if repeated else {}),
            "Mean": estimate("mean"),
            italic("SD"): show("sd"),
        }
        note = [
            answers.about,
            "With 95% confidence intervals that take the participant as the unit.",
        ]
        title = f"“{answers.prompt}” ({answers.question})"
        tables.append(table(f"scale{place}", title, rows, columns, paragraph(note)))
    return Section("scales", "Ratings and scales", tables)


def scale_sentences(results: Results) -> Iterator[str]:
    for answers, rows in list(_scales(results))[:MOST_IN_TEXT]:
        ranged = spread(results, rows, "mean")
        yield (
            f"Asked “{answers.prompt}”, participants gave {number(answers.numbers['mean'])} on "
            f"average{f', ranging {ranged}' * bool(ranged)}."
        )


def question_sentences(results: Results) -> Iterator[str]:
    """For the Method."""
    during = [each for each in results.survey if each.in_task]
    scales = [each for each, _ in _scales(results) if not each.in_task]
    for opening, found in (
        ("During the task, participants", during),
        ("Participants also", scales),
    ):
        clauses = list(map(_described, found[:MOST_IN_TEXT]))
        if more := len(found) - len(clauses):
            clauses.append(f"and {counted(more, 'more question')}")
        if clauses:
            yield f"{opening} answered {'; '.join(clauses)}."
    asked = (
        x for study in results.studies for x in (*study.survey.values(), *study.ratings.values())
    )
    if checks := len({each["id"] for each in asked if each.get("answer") is not None}):
        yield f"The questions included {counted(checks, 'attention check')}."
        if unchecked := _unchecked(results):
            yield f"Of those analysed, {unchecked:,} gave no answer to one check."


def _unchecked(results: Results) -> int:
    """How many have no answer to the survey's least answered check."""
    answered = Counter[str]()
    for answers in results.survey:
        answered[answers.question] += answers.answered
    asked = (each for study in results.studies for each in study.survey.values())
    counts = [answered[each["id"]] for each in asked if each.get("answer") is not None]
    return int(results.flow["analysed"].sum()) - min(counts) if counts else 0


def _described(answers: Answers) -> str:
    named = f"“{answers.prompt}” ({answers.question})"
    return f"{named}, from {answers.span}" if answers.span else named
