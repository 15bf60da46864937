"""A study in brief, with whatever its author should look at before launch."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from app.cli.study_plan import require_sound_plan
from app.payments.forecast import bonus_forecast, pay_lines, pay_warnings
from app.study.own_code import client as own_code
from app.study.proofs import blanks
from app.study.rendering import pages
from app.study.schema import Study
from app.study.translating import language_warnings
from teaching.plugins import running
from teaching.progress import Result, unless_late
from teaching.tasks.machines import limit_warning, machines_of

SECONDS = 1.0
"""What baselines and the bonus forecast may take between them."""
SECONDS_WITH_OWN_CODE = 0.5
"""Less, since the contract has had its time."""
LATER = "left for `pawlab check --full`, as it takes a while"


def summarise(study: Study, full: bool = False) -> dict[str, Any]:
    require_sound_plan(study)
    attempt = (lambda work: work()) if full else _rationed(study)
    conditions, warnings = [], list(own_code.check(study))
    for condition in study.conditions:
        asked = pages(study, condition.name)
        baseline, warning = attempt(partial(_baseline, study, condition.name)) or (LATER, None)
        conditions.append(
            {"name": condition.name, "weight": condition.weight, **condition.describe()}
            | {"questions": f"{len(asked.quiz)} in the quiz, {len(asked.survey)} in the survey"}
            | {"baseline": baseline}
        )
        warnings += [warning] if warning else []
    forecast = attempt(partial(bonus_forecast, study))
    warnings += language_warnings(study)
    if unfilled := blanks(study):
        warnings.append("Participants would see these blanks:\n  - " + "\n  - ".join(unfilled))
    return {
        "name": study.name,
        "version": study.version,
        "task": study.kind.id,
        "wave": study.wave,
        "recruiter": study.recruiter,
        "participants": study.participants,
        "assignment": study.assignment.method,
        study.kind.keys.rounds: study.rounds,
        "design": _describe_design(study),
        "conditions": conditions,
        "pay": pay_lines(study, [f"Mean bonus: {LATER}."] if forecast is None else forecast),
        "warnings": warnings + pay_warnings(study),
    }


def _rationed(study: Study) -> Callable[[Callable[[], Result]], Result | None]:
    """Gives each piece of work half of the time left, so that a costly one spares the cheap."""
    # By the processor's time a busy machine gives the same answer, but own code may also sleep.
    clock = time.monotonic if study.code else time.process_time
    end = clock() + (SECONDS_WITH_OWN_CODE if study.code else SECONDS)

    def attempt(work: Callable[[], Result]) -> Result | None:
        halfway = (clock() + end) / 2
        return unless_late(work, lambda: clock() > halfway)

    return attempt


def _baseline(study: Study, name: str) -> tuple[str, str | None]:
    """The line for a condition, and any warning."""
    task, rounds = study.build(name), study.kind.nouns.rounds
    with running(f"In condition {name}", *study.condition(name).files):
        best = machines_of(study.kind).benchmark(task)
    if best is None:
        return "none: this task has no machine teacher", None
    warning = limit_warning(best.teacher, best.success, rounds, task.max_steps)
    return best.summary, warning and f"In {name}: {warning}"


def _describe_design(study: Study) -> dict[str, str]:
    blocks = len(next(iter(study.orders.values())))
    rounds = f"{study.rounds} in each of {blocks} blocks" if blocks > 1 else f"{study.rounds} each"
    practice = f", after {study.practice_rounds} for practice" if study.practice_rounds else ""
    lines = {study.kind.nouns.rounds: rounds + practice}
    if study.factors:
        lines["factors"] = " × ".join(
            f"{each.name} ({len(each.levels)}, {'within' if each.within else 'between'})"
            for each in study.factors
        )
        orders = f", each in {len(study.orders)} orders" if blocks > 1 else ""
        lines["cells"] = f"{len(study.cells)}{orders}"
    return lines
