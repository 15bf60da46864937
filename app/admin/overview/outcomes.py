"""How included people did in each condition, beside the machine teacher."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.admin.calculator.client import Answer, baseline, describe_task
from app.admin.conditions import traits
from app.admin.overview.figures import Groups, total
from app.lab import Lab
from app.storage.overview import Counts


@dataclass(frozen=True)
class Result:
    rounds: int
    success: float | None
    steps: float | None
    """The mean over all rounds, a failed one at the steps that it took, as in a baseline."""
    steps_to_succeed: float | None
    score: float | None


@dataclass(frozen=True)
class Comparison:
    name: str
    traits: list[str]
    people: Result
    baseline: Answer | None


def compare(lab: Lab, counts: Counts) -> list[Comparison]:
    """Versions are pooled only where the condition's task is the same in them."""
    served = lab.study_version(counts.wave.study_version)
    used = [(served.version, name) for name in served.levels]
    used += sorted({(each.study_version, each.condition) for each in counts.rounds})
    tasks: dict[str, list[tuple[str, str]]] = {}
    for version, name in dict.fromkeys(used):
        task = describe_task(lab.study_version(version), name)
        tasks.setdefault(task, []).append((version, name))
    rows = []
    for uses in tasks.values():
        version, name = uses[0]
        study = lab.study_version(version)
        theirs = [each for each in counts.rounds if (each.study_version, each.condition) in uses]
        words = traits(study, name) + [f"as in {version}"] * (version != served.version)
        rows.append(Comparison(name, words, pooled(theirs), baseline(study, name)))
    return rows


def pooled(sums: Groups) -> Result:
    def mean(column: str, over: str) -> float | None:
        return total(sums, column) / count if (count := total(sums, over)) else None

    return Result(
        rounds=total(sums, "rounds"),
        success=mean("successes", "rounds"),
        steps=mean("steps", "rounds"),
        steps_to_succeed=mean("steps_to_succeed", "successes"),
        score=mean("score", "scored"),
    )


def steps_axis(rows: Sequence[Comparison]) -> int:
    """A round number of steps that is just above every mark."""
    baselines = [row.baseline or {} for row in rows]
    marks = [
        *(row.people.steps for row in rows),
        *(each.get(key) for each in baselines for key in ("steps", "published_steps")),
        *(end for each in baselines for end in each.get("steps_interval") or ()),
    ]
    return 10 * (int(max(filter(None, marks), default=1) // 10) + 1)
