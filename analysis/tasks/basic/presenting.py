"""A task's own columns, and its settings as the study file has them."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import pandas as pd

from analysis.report.apa import MISSING, number, whole
from analysis.report.blocks import Chapter, Section, paragraph
from analysis.report.design import settings_of, varying
from analysis.report.tables import estimate, label, table, texts, yes_no
from analysis.results.record import Results
from analysis.tasks.basic.measuring import own_columns
from teaching.tasks.columns import Column

_WRITERS: dict[str, Callable[[Any], str]] = {"flag": yes_no, "whole": whole, "number": number}


def chapter(results: Results) -> Chapter:
    columns = own_columns(results)
    measured = [each for each in columns if each.name in results.own.measures]
    means = table(
        "measures",
        f"Means per {results.words.one}",
        results.own.measures,
        {
            "Condition": label(results),
            **{_heading(each): estimate(each.name, each.kind == "flag") for each in measured},
        },
        paragraph(
            ["With 95% confidence intervals.", *(f"{_heading(x)}: {x.meaning}" for x in measured)]
        ),
    )
    return Chapter(
        sections=[Section("measures", "The task’s own measures", [means])],
        columns={
            _heading(each): texts(results.rounds[each.name], _WRITERS.get(each.kind, _as_text))
            for each in columns
        },
        procedure=list(_procedure(results)) if results.replayed else [],
    )


def _heading(column: Column) -> str:
    return column.name.replace("_", " ").capitalize() + f" ({column.unit})" * bool(column.unit)


def _as_text(value: Any) -> str:
    return MISSING if pd.isna(value) or value == "" else str(value)


def _procedure(results: Results) -> Iterator[str]:
    study = results.studies[0]
    whose = "Pawlab’s" if isinstance(study.design.task, str) else "the researchers’ own,"
    keys = settings_of(results.conditions[0].settings)
    clauses = [f"{key} = {varying(results.conditions, partial(_setting, key))}" for key in keys]
    settings = f", with {'; '.join(clauses)}" * bool(clauses)
    yield f"The task was {whose} “{study.task_name}”{settings}."


def _setting(key: str, settings: Any) -> str:
    return settings_of(settings).get(key, "unset")
