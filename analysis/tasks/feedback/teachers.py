"""This sample beside machine teachers and the published participants."""

import math
from collections.abc import Iterator

from analysis.models.inference import listed
from analysis.report.apa import number, percent, whole
from analysis.report.blocks import Block, Figure, Section, Table, paragraph
from analysis.report.outcomes import spread
from analysis.report.tables import estimate, label, show, table
from analysis.results.record import Results
from analysis.tasks.feedback.conditions import ASSUMED_TASK
from analysis.tasks.feedback.teacher_figures import comparison, trained_by_step
from teaching.feedback.baselines import Baseline
from teaching.feedback.naive_teachers import NO_MODEL_TEACHERS
from teaching.feedback.published import CITATION

NO_INFERENCE = (
    "A difference between conditions does not by itself show what people assume about the "
    "learner, because the limits of the feedback can make some learners easier to train even for "
    "a teacher with no model of them."
)
HABITS = {
    "praise": "always praised the target",
    "random": "gave random feedback",
    "punish": "always punished",
}


def teachers_section(results: Results) -> Section:
    own = results.own
    cited = (
        f"The published values are cited from {CITATION}, without their intervals."
        if len(own.published)
        else "The published human results are left out, because no condition is one of the paper’s."
    )
    beside = Figure(
        "comparison",
        "This sample beside other teachers",
        comparison,
        "Success in each condition for this sample and for three simulated teachers with no model "
        "of the learner. The next tables have the numbers.",
        "Open marks are simulated teachers with no model of the learner. Lines are 95% confidence "
        f"intervals. {cited}",
        shown=not own.no_model.empty,
    )
    curves = Figure(
        "trained_by_step",
        "Dogs trained by each step",
        trained_by_step,
        "Curves of the share of dogs trained by each step, one for each condition.",
        "Every dog counts, trained or not, so each curve ends at its condition’s success rate."
        + " A dashed curve is the machine teacher’s on the same task. It aims for few steps on "
        "average, so a lucky dog can finish sooner." * any(x.own for x in results.conditions),
        shown=not own.trained_by_step.empty,
    )
    caution = NO_INFERENCE * (len(results.outcomes) > 1)
    blocks: list[Block] = [
        caution,
        beside,
        _published(results),
        _no_model(results),
        curves,
        _baselines(results),
    ]
    return Section("teachers", "Other teachers", blocks)


def _published(results: Results) -> Table:
    rows = results.outcomes.merge(results.own.published, on="condition", suffixes=("", "_cited"))
    columns = {
        "Condition": label(results),
        "Participants": show("participants", whole),
        "Published participants": show("participants_inferred", whole),
        "Success": estimate("success", rate=True),
        "Published success": show("success_cited", lambda share: percent(share, 2)),
        "Steps when successful": estimate("steps"),
        "Published steps": show("steps_cited"),
    }
    note = (
        f"The published values are those of the people in {CITATION}. Its group sizes are "
        "inferred from its percentages."
    )
    return table("published", "This sample beside the published one", rows, columns, note)


def _no_model(results: Results) -> Table:
    rates = results.own.no_model
    rows = {row["condition"]: row for row in results.outcomes.to_dict("records") if len(rates)}
    for rate in rates.to_dict("records"):
        found = {rate["teacher"] + end: rate[f"success{end}"] for end in ("", "_low", "_high")}
        rows.get(rate["condition"], {}).update(found)
    columns = {
        "Condition": label(results),
        "This sample": estimate("success", rate=True),
        **{heading: estimate(name, rate=True) for name, heading in NO_MODEL_TEACHERS.items()},
    }
    dogs = whole(round(rates["simulated_dogs"].median(), -1) if len(rates) else 0)
    note = f"With 95% confidence intervals. Each teacher is simulated on about {dogs} dogs a cell."
    title = "Success of this sample, and of teachers with no model of the learner"
    return table("comparison", title, rows.values(), columns, note)


def _baselines(results: Results) -> Table:
    known = results.own.baselines.dropna(subset="teacher")
    alike = (
        len(known) == len(results.conditions) > 1
        and not (known.drop(columns="condition").nunique(dropna=False) > 1).any()
    )
    columns = {
        "Condition": (lambda row: "All") if alike else label(results),
        "Computed for": lambda row: (
            f"the {row['teacher']}, {'exact' if row['exact'] else 'simulated'}"
        ),
        "Steps with no limit": estimate("steps"),
        "Trained within the limit": show("success", percent),
        "Published baseline": show("published_steps", lambda steps: number(steps, 1)),
    }
    note = [
        f"The published baseline is the mean of a teacher trained by deep reinforcement learning "
        f"in {CITATION}. Solving the same problem exactly gives fewer steps."
        * bool(known["published_steps"].notna().any()),
        "The simple teachers fix the current tile, praise the target, or punish wrong moves and "
        "reward only the door." * bool((known["teacher"] == "best simple teacher").any()),
        *not_exact(results),
    ]
    rows = known.head(1) if alike else known
    return table("baselines", "Baselines", rows, columns, paragraph(note), words=2)


def not_exact(results: Results) -> list[str]:
    """Each reason that a task has no exact optimum, with the conditions that it applies to."""
    labels: dict[str, list[str]] = {}
    for row in results.own.baselines.dropna(subset="reason").to_dict("records"):
        labels.setdefault(row["reason"], []).append(results.labels[row["condition"]])
    return [
        reason if len(names) == len(results.conditions) else f"For {listed(names)}: {reason}"
        for reason, names in labels.items()
    ]


def teacher_sentences(results: Results) -> Iterator[str]:
    if ASSUMED_TASK in results.notes:
        yield f"The data do not record the task, and we assume that it was that of {CITATION}."
    users: dict[str, list[str]] = {}
    for facts in results.conditions:
        if facts.own and (text := _remark(facts.own.baseline)):
            users.setdefault(text, []).append(facts.label)
    for text, labels in users.items():
        where = "this task" if len(labels) == len(results.conditions) else listed(labels)
        yield f"For {where}, {text}."
    if ranged := spread(results, results.own.published, "success", rate=True):
        yield (
            f"With the same task and learners, between participants, {CITATION} report success "
            f"rates {ranged}."
        )
    if len(results.outcomes) > 1:
        yield NO_INFERENCE
    yield from _no_model_sentences(results)


def _remark(found: Baseline) -> str:
    if found.warning:
        return f"the {found.teacher} trains only {percent(found.success)} of dogs within the limit"
    if found.published_steps:
        return f"the machine teacher of {CITATION} took {found.published_steps:g} steps"
    return ""


def _no_model_sentences(results: Results) -> Iterator[str]:
    rates = results.own.no_model
    rates = rates[rates["condition"].isin(list(results.outcomes["condition"]))]
    if rates.empty:
        return
    clauses = []
    for teacher, rows in rates.groupby("teacher", sort=False):
        extent = spread(results, rows, "success", rate=True) or percent(rows["success"].iloc[0])
        clauses.append(f"one that {HABITS[teacher]} trained {extent}")
    margin = math.ceil(100 * (rates["success_high"] - rates["success_low"]).max() / 2)
    yield (
        f"Of three simulated teachers with no model of the learner, {'; '.join(clauses)} (each "
        f"with a 95% margin of up to {margin} percentage points)."
    )
    machine = rates["condition"].map(results.own.baselines.set_index("condition")["success"])
    if beaten := list(rates.loc[rates["success_low"] > machine, "condition"].unique()):
        yield (
            f"For {listed(map(results.labels.__getitem__, beaten))}, such a teacher trains more "
            "dogs within the limit than the machine teacher does, so that one is no ceiling."
        )
