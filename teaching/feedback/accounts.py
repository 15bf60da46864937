"""A choice model: which account of teaching, for which learner, explains a person's feedback?

At each step an account approves some of the control's options. The person picks among those by
their own habit of strength, except on a share of steps, their lapse rate, when habit alone picks.
The slider may land a little way from where it was meant to: their wobble. And they
may give only the gentlest feedback that will do.
Fixing and planning depend on how the dog learns, so each is tried for every candidate learner.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from teaching.feedback.approval import LEARNERS, approvals
from teaching.feedback.decisions import Decision
from teaching.feedback.imagined import Floats
from teaching.feedback.training import DogTask

ACCOUNTS = {
    "praise": "Praise the target",
    "fix": "Fix the current tile",
    "plan": "Plan ahead optimally",
    "punish": "Punish everything",
    "random": "Random",
}
"""Without `punish`, someone who only ever punishes would pass for a planner."""
TIE = "tie"
VERDICTS = ACCOUNTS | {TIE: "Two or more tie"}
"""What `Fit.best` can be. In some gardens, two accounts approve the very same feedback."""
NONE, UNCLEAR = "none", "unclear"
ASSUMPTIONS = LEARNERS | {NONE: "No learner"}
"""Praise, punishment and chance need no model of the learner."""
SMOOTHING = 0.1
"""The share of a habit that is spread evenly over the control."""
LAPSES = np.linspace(0.025, 0.475, 10)
"""The prior on the lapse rate: even from 0 to one half."""


class Fit(NamedTuple):
    best: str
    probabilities: dict[str, float]
    """Each account's posterior probability, from equal priors. `plan` needs an exact optimum."""
    log_evidence: dict[str, float]
    """Each account's log Bayes factor against `random`."""
    lapse: float | None
    """The posterior mean lapse rate under the best account; `None` for `random` or a tie."""
    learners: dict[str, float]
    """The posterior probability of each assumption that was tried, from equal priors."""

    @property
    def assumed(self) -> str:
        """The assumption that is likelier than all the others together, if there is one."""
        return next((name for name, chance in self.learners.items() if chance > 0.5), UNCLEAR)


def fit_accounts(task: DogTask, decisions: Sequence[Decision]) -> Fit:
    """Compare the accounts on all the decisions of one person, in the order they were made."""
    approval = approvals(task)
    names = [name for name in ACCOUNTS if any(name == each for each, _ in approval.models)]
    by_lapse = np.zeros((len(approval.models), len(LAPSES)))
    if decisions:
        habit = _habit([decision.option for decision in decisions], approval.options)
        ratios = np.ascontiguousarray(approval.ratios(decisions, habit).T)
        chances = ratios + (LAPSES / (1 - LAPSES))[:, None, None, None]
        # A product of 32 cannot overflow, and saves most of the logarithms.
        parts = [chances[:, at : at + 32].prod(axis=1) for at in range(0, len(decisions), 32)]
        by_lapse = _log_mean(np.log(parts).sum(axis=0)).T + len(decisions) * np.log(1 - LAPSES)
    accounts, learners = np.array([(each, who or NONE) for each, who in approval.models]).T
    assumptions = [name for name in ASSUMPTIONS if name in learners]
    totals = _log_mean(by_lapse)
    totals -= totals[accounts == "random"]
    evidence = _log_mean(totals, accounts == np.array(names)[:, None])
    by_learner = _log_mean(totals, learners == np.array(assumptions)[:, None])
    top, *equals = np.flatnonzero(evidence > evidence.max() - 1e-9)
    # An account that does no better than chance has explained nothing.
    best = "random" if evidence.max() < 1e-9 else TIE if equals else names[top]
    lapse = None
    if best not in ("random", TIE):
        lapse = float((_normalised(by_lapse[accounts == best]) @ LAPSES).sum())
    return Fit(
        best,
        dict(zip(names, _normalised(evidence).tolist(), strict=True)),
        dict(zip(names, evidence.tolist(), strict=True)),
        lapse,
        dict(zip(assumptions, _normalised(by_learner).tolist(), strict=True)),
    )


def _habit(chosen: list[int], options: Floats) -> Floats:
    """The chance of choosing each option, with this person's strengths and a coin's sign."""
    mirrored = options.searchsorted(-options[chosen]).clip(max=len(options) - 1)
    counts = np.bincount(np.append(chosen, mirrored), minlength=len(options))
    habit: Floats = (1 - SMOOTHING) * counts / (2 * len(chosen)) + SMOOTHING / len(options)
    return habit


def _log_mean(logs: Floats, among: np.ndarray | None = None) -> Floats:
    """Over the last axis; or over the members of each row of `among`."""
    count = logs.shape[-1] if among is None else among.sum(axis=-1)
    logs = logs if among is None else np.where(among, logs, -np.inf)
    mean: Floats = np.logaddexp.reduce(logs, axis=-1) - np.log(count)
    return mean


def _normalised(logs: Floats) -> Floats:
    weights: Floats = np.exp(logs - logs.max())
    weights /= weights.sum()
    return weights
