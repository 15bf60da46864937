"""What the overview says of a dog's baseline, beyond its figures."""

from teaching.feedback.baselines import baseline
from teaching.feedback.training import DogTask


def details(task: DogTask) -> dict[str, object]:
    best = baseline(task)
    so = f"So the baseline is the {best.teacher}, simulated, with its 95% interval."
    return {
        "success_interval": best.success_interval,
        "steps_interval": best.limited_interval,
        "published_steps": best.published_steps,
        "note": best.reason and f"{best.reason} {so}",
    }
