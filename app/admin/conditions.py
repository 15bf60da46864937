"""A condition in a few words."""

from app.study.schema import Study
from teaching.feedback.settings import Condition, OwnLearner, QLearning, Signaling

SCANNERS = {"live": "live scanner", "after": "scanner after feedback", "hidden": "no scanner"}


def traits(study: Study, name: str) -> list[str]:
    """Its learner, and whatever else sets it apart from the paper's task or its siblings."""
    paper = Condition(name="paper")
    every = (paper, *study.conditions)
    condition, garden = study.condition(name), study.tasks[name].garden
    columns, rows = garden.size
    shape = f"{columns}×{rows} grid" if rows > 1 else f"{len(garden.tiles)} tiles"
    words = {
        "garden": f"{shape}, slip {garden.slip:g}" if garden.slip else shape,
        "epsilon": f"ε {condition.epsilon:g}",
        "max_steps": f"{condition.max_steps:,} steps",
        "scanner": SCANNERS[condition.scanner],
        "control": condition.control,
    }
    notable = [key for key in words if len({getattr(each, key) for each in every}) > 1]
    return [_learner(condition), *(words[key] for key in notable)]


def _learner(condition: Condition) -> str:
    match condition.learner:
        case QLearning(alpha=alpha, gamma=gamma):
            return f"Q-learning, γ {gamma:g}" + f", α {alpha:g}" * (alpha != QLearning().alpha)
        case Signaling(kappa=kappa):
            return "Action Signaling" + f", κ {kappa:g}" * (kappa != Signaling().kappa)
        case OwnLearner(name=name):
            return name
