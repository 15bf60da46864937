"""The page's tables, as text ready to show."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from markupsafe import Markup

from analysis.report import apa, methods
from analysis.report.apa import number, percent, whole
from analysis.results.history import run_blind
from analysis.results.record import Results
from analysis.results.sample import REASONS
from teaching.feedback.accounts import VERDICTS
from teaching.feedback.naive_teachers import NO_MODEL_TEACHERS

Row = dict[Any, Any]
Columns = dict[str, Callable[[Row], str]]


@dataclass(frozen=True)
class Table:
    head: Sequence[str]
    rows: Sequence[Sequence[str]]
    words: int = 1
    """How many columns, from the left, hold words and not numbers."""


def page_tables(results: Results) -> dict[str, Table]:
    """The tables that have rows, by name."""
    builders = (_sample, _outcomes, _models, _yardsticks, _teaching, _provenance)
    tables = {name: table for build in builders for name, table in build(results).items()}
    return {name: table for name, table in tables.items() if table.rows and len(table.head) > 1}


def _table(rows: pd.DataFrame | Iterable[Row], columns: Columns, words: int = 1) -> Table:
    records = rows.to_dict("records") if isinstance(rows, pd.DataFrame) else rows
    return Table(
        list(columns), [[cell(row) for cell in columns.values()] for row in records], words
    )


def _label(results: Results, column: str = "condition") -> Callable[[Row], str]:
    labels = results.labels
    return lambda row: labels[row[column]]


def _show(column: str, show: Callable[[Any], str] = number) -> Callable[[Row], str]:
    return lambda row: show(row.get(column))


def _estimate(column: str, rate: bool = False) -> Callable[[Row], str]:
    def cell(row: Row) -> str:
        if pd.isna(row.get(column)):
            return apa.MISSING
        value = percent(row[column]) if rate else number(row[column])
        return Markup('{} <span class="limits">{}</span>').format(
            value, apa.limits(row, column, rate)
        )

    return cell


def _p(row: Row) -> str:
    text = apa.probability(row["p"])
    return Markup("<b>{}</b>").format(text) if row["p"] < 0.05 else text


def _sample(results: Results) -> dict[str, Table]:
    flow = results.flow
    always = ("incomplete", "error", "idle", "researcher") if results.replayed else ()
    reasons = {key: text for key, text in REASONS.items() if key in always or flow[key].any()}
    lines = {"assigned": "Assigned", **reasons, "analysed": "Analysed"}
    if not results.replayed:
        lines |= {"assigned": "In the table"} | dict.fromkeys(reasons, "Marked as excluded")
    rows = [[text, *map(whole, flow[key]), whole(flow[key].sum())] for key, text in lines.items()]
    bounds = flow.merge(results.bounds).merge(results.outcomes, how="left")
    return {
        "flow": Table(["Participants", *results.labels.values(), "All"], rows),
        "bounds": _table(
            bounds,
            {
                "Condition": _label(results),
                "Dropped out": lambda row: (
                    f"{row['dropped_out']:,} ({percent(row['dropout_rate'])})"
                ),
                "Dogs planned": _show("planned_dogs", whole),
                "Outcome unknown": _show("unknown_dogs", whole),
                "Success, analysed": _show("success", percent),
                "Success, everyone assigned": lambda row: (
                    f"{percent(row['lowest'])} to {percent(row['highest'])}"
                ),
            },
        ),
    }


def _outcomes(results: Results) -> dict[str, Table]:
    rows = [row | {"label": _label(results)(row)} for row in results.outcomes.to_dict("records")]
    if len(rows) > 1:
        rows.append(results.overall.to_dict("records")[0] | {"label": "All"})
    columns = {
        "Condition": _show("label", str),
        "Participants": _show("participants", whole),
        "Dogs": _show("dogs", whole),
        "Trained": _show("successes", whole),
        "Success [95% CI]": _estimate("success", rate=True),
        "Steps when successful [95% CI]": _estimate("steps"),
    }
    return {"outcomes": _table(rows, columns)}


def _models(results: Results) -> dict[str, Table]:
    success, steps = results.success, results.steps
    check = success.wald_quadrature if success.mixed and not success.quadrature else None
    tests: list[list[str]] = [
        [name, apa.chi_square(test)]
        for name, test in (
            ("Success: Wald test", success.wald),
            ("Success: likelihood-ratio test", success.lrt),
            ("Success: Wald test without the Laplace approximation", check),
        )
        if test
    ]
    for trend in results.trends:
        if trend.lrt:
            name = "Success: trend over γ"
            if not results.covers_all_q_learners(trend):
                name += f" ({', '.join(trend.conditions)})"
            tests += (
                [name, apa.slope(trend)],
                [f"{name}, likelihood ratio", apa.chi_square(trend.lrt)],
            )
    if steps.anova:
        tests.append(["Steps when successful", apa.f_test(steps.anova)])
    pair: Columns = {
        "Pair": lambda row: f"{_label(results, 'a')(row)} vs {_label(results, 'b')(row)}"
    }
    means = {each.condition: each for each in steps.conditions}
    estimates = [
        {"condition": each.condition, "logit": each.estimate, "logit_se": each.se}
        | (vars(means[each.condition]) if each.condition in means else {})
        for each in success.conditions
    ]
    se: Columns = {Markup("<i>SE</i>"): _show("se")}
    p: Columns = {Markup("<i>p</i>"): _p}
    return {
        "tests": Table(["Effect of condition", "Result"], tests),
        "estimates": _table(
            estimates,
            {
                "Condition": _label(results),
                "Log odds of success": _show("logit"),
                Markup("<i>SE</i> of log odds"): _show("logit_se"),
                "Steps when successful": _show("estimate"),
                Markup("<i>SE</i> of steps"): _show("se"),
            },
        ),
        "success_pairs": _table(
            map(vars, success.pairwise),
            {**pair, "Log odds": _show("estimate"), **se, Markup("<i>z</i>"): _show("z"), **p},
        ),
        "steps_pairs": _table(
            map(vars, steps.pairwise),
            {
                **pair,
                "Steps": _show("estimate"),
                **se,
                Markup("<i>df</i>"): _show("df"),
                Markup("<i>t</i>"): _show("t"),
                **p,
            },
        ),
    }


def _yardsticks(results: Results) -> dict[str, Table]:
    known = results.baselines.dropna(subset="teacher")
    alike = (
        len(known) == len(results.conditions) > 1
        and not (known.drop(columns="condition").nunique(dropna=False) > 1).any()
    )
    cited: Columns = {"Published steps": _show("published_steps", lambda x: number(x, 1))}
    baselines = {
        "Condition": (lambda row: "All") if alike else _label(results),
        **(cited if known["published_steps"].notna().any() else {}),
        "Computed steps": _estimate("steps"),
        "Trained within the limit": _show("success", percent),
        "Computed for": lambda row: (
            f"the {row['teacher']}, {'exact' if row['exact'] else 'simulated'}"
        ),
    }
    published = {
        "Condition": _label(results),
        "Participants": _show("participants", whole),
        "Published participants": _show("participants_inferred", whole),
        "Success": _estimate("success", rate=True),
        "Published success": _show("success_cited", lambda x: percent(x, 2)),
        "Steps": _estimate("steps"),
        "Published steps": _show("steps_cited"),
    }
    rows = {row["condition"]: row for row in results.outcomes.to_dict("records")}
    for facts in results.conditions:
        for name, rate in facts.no_model.items():
            found = {name: rate.success, f"{name}_low": rate.low, f"{name}_high": rate.high}
            rows.get(facts.name, {}).update(found)
    comparison = {
        "Condition": _label(results),
        "This sample": _estimate("success", rate=True),
        **{label: _estimate(name, rate=True) for name, label in NO_MODEL_TEACHERS.items()},
    }
    beside = results.outcomes.merge(results.published, on="condition", suffixes=("", "_cited"))
    return {
        "baselines": _table(known.head(1) if alike else known, baselines),
        "published": _table(beside, published),
        "comparison": _table(rows.values() if len(results.no_model) else [], comparison),
    }


def _teaching(results: Results) -> dict[str, Table]:
    costs: Columns = {"Regret": _estimate("regret"), "Out of reach": _estimate("out_of_reach")}
    strategies = {
        "Condition": _label(results),
        **(costs if len(results.regret) else {}),
        "Led away first": _estimate("led_away", rate=True),
        "Rewarded a positive cycle": _estimate("positive_cycle", rate=True),
    }
    counts = results.accounts.pivot(index="condition", columns="account", values="participants")
    counts = counts.reindex([name for name in results.labels if name in counts.index])
    accounts = {label: _show(name, whole) for name, label in VERDICTS.items() if name in counts}
    return {
        "strategies": _table(results.strategies.merge(results.regret, how="left"), strategies),
        "accounts": _table(counts.reset_index(), {"Condition": _label(results), **accounts}),
    }


def _provenance(results: Results) -> dict[str, Table]:
    conditions = [
        [
            each.name,
            methods.describe_learner(settings).split(" ", 1)[1],
            methods.describe_garden(settings).split(" ", 1)[1],
            settings.scanner,
            settings.control,
            f"{settings.epsilon:g}",
            whole(settings.max_steps),
        ]
        for each in results.conditions
        if (settings := each.settings)
    ]
    head = ["Condition", "Learner", "Garden", "Scanner", "Control", "ε", "Step limit"]
    versions = {
        "Wave": _show("wave", str),
        "Study version": _show("study_version", str),
        "Run blind": lambda row: run_blind(row["joined_blind"], row["assigned"]),
        "Assigned": _show("assigned", whole),
        "Analysed": _show("analysed", whole),
    }
    words = {
        "changed_at": "When (UTC)",
        "action": "Change",
        "subject": "Of",
        "actor": "By",
        "detail": "Detail",
    }
    changes = {title: _show(name, str) for name, title in words.items() if name in results.changes}
    if "changed_at" in results.changes:
        changes["When (UTC)"] = lambda row: row["changed_at"][:16].replace("T", " ")
    return {
        "conditions": Table(head, conditions, words=5),
        "versions": _table(results.versions, versions, words=3),
        "changes": _table(
            results.changes, changes | {"Enrolled by then": _show("enrolled", whole)}, len(changes)
        ),
        "software": Table(["Software", "Version"], list(results.software.items()), words=2),
    }
