"""Which feedback each account of teaching approves, for each learner that a person may assume."""

from collections.abc import Sequence

import numpy as np

from teaching.feedback.baselines import per_task
from teaching.feedback.decisions import Decision, equipment
from teaching.feedback.imagined import Floats, Ladders, Whole, as_reviewed, imagine, order_code
from teaching.feedback.learners import ActionSignaling, QLearner, plan
from teaching.feedback.optimum.orders import Order, every_order
from teaching.feedback.scripted import ScriptedTask
from teaching.feedback.training import SLIDER, DogTask

DISCOUNTS = (0, 0.1, 0.45, 0.9)
WOBBLES = (0, 0.04, 0.12)
"""The prior on how far the slider lands from where it was meant to, as a standard deviation."""
ACTUAL = "actual"
LEARNERS = {
    **{f"q{gamma:g}": f"γ = {gamma:g}" for gamma in DISCOUNTS},
    "as": "Action Signaling",
    ACTUAL: "Their dog’s own",
}
"""The paper's five, and the dog's real learner where it is none of them."""


def candidates(task: DogTask) -> dict[str, QLearner | ActionSignaling]:
    """The paper's learners, at the dog's own learning rate if it is a Q-learner."""
    alpha = task.learner.alpha if type(task.learner) is QLearner else QLearner().alpha
    found = {f"q{gamma:g}": QLearner(alpha, gamma) for gamma in DISCOUNTS}
    return {**found, "as": ActionSignaling()}


def actual_name(task: DogTask) -> str | None:
    """What the dog's real learner is called among `LEARNERS`. A scripted dog has none."""
    if isinstance(task, ScriptedTask):
        return None
    if type(task.learner) is ActionSignaling:
        return "as"
    return next((name for name, each in candidates(task).items() if each == task.learner), ACTUAL)


def can_pool(tasks: Sequence[DogTask]) -> bool:
    """Whether the same models apply in all these tasks, so that one fit covers them."""

    def basis(task: DogTask) -> object:
        actual = task.learner if actual_name(task) == ACTUAL else None
        return (
            task.garden,
            task.feedbacks,
            equipment(task)[1] and task.epsilon,
            candidates(task),
            actual,
        )

    return all(task is tasks[0] or basis(task) == basis(tasks[0]) for task in tasks)


class Approval:
    def __init__(self, task: DogTask) -> None:
        reach, self._solution = equipment(task)
        self._garden = garden = task.garden
        self._neutral, self.options = reach.neutral, np.array(reach.options)
        self._meant_below = _meant_below(
            self.options, WOBBLES if task.feedbacks == SLIDER else (0,)
        )
        self._learners = candidates(task)
        self._adds_actual = actual_name(task) == ACTUAL
        names = [*self._learners, *[ACTUAL] * self._adds_actual]
        self.models: list[tuple[str, str | None]] = [
            ("praise", None),
            ("punish", None),
            ("random", None),
            *(("fix", name) for name in names),
            *(("plan", name) for name in names if self._solution),
        ]
        """Each account with the learner that it assumes, in the order of `ratios`."""

        actions = range(len(garden.actions))
        orders = every_order(len(actions))
        codes = order_code(np.array(orders).T)
        everything = 0, len(self.options)
        sides = (0, self._neutral), (self._neutral + 1, len(self.options))
        self._praise = np.array(
            [[sides[a in each] if each else everything for a in actions] for each in garden.targets]
        )
        self._fixes = np.zeros((len(garden.tiles), len(actions), 1 + codes.max()), bool)
        self._fixes[..., codes] = [
            [[_is_fixed(order, targets, action) for order in orders] for action in actions]
            for targets in garden.targets
        ]
        if self._solution:
            self._offsets = np.zeros(self._fixes[:, 0].shape, np.intp)
            for tile, offsets in self._solution.offsets.items():
                self._offsets[tile, codes] = [offsets[order] for order in orders]
            self._newborn = self._offsets[:, order_code([0] * len(actions))]
            self._steps_left = np.stack(list(self._solution.steps_left.values()))
            self._rows = np.searchsorted(list(self._solution.steps_left), garden.tiles)

    def ratios(self, decisions: Sequence[Decision], habit: Floats) -> Floats:
        """By manner, model and step, the chance of the feedback over its chance by habit alone."""
        tiles, actions, given = np.array([(*d.move[:2], d.option) for d in decisions]).T
        ladders = imagine(self._garden, list(self._learners.values()), self.options, decisions)
        if self._adds_actual:
            both = zip(ladders, as_reviewed(self._garden, decisions), strict=True)
            ladders = Ladders(*(np.concatenate(pair, axis=1) for pair in both))
        low, high = self._approved(decisions, tiles, actions, given, ladders)
        # A manner is a wobble, with either any approved feedback or only the gentlest.
        gentlest = np.minimum(np.maximum(low, self._neutral), high - 1)
        narrows = low < high
        low = np.stack([low, np.where(narrows, gentlest, low)])
        high = np.stack([high, np.where(narrows, gentlest + 1, high)])
        meant_below = self._meant_below.reshape(len(self._meant_below), -1)
        row = given * (len(self.options) + 1)
        hits = meant_below.take(row + high, axis=1) - meant_below.take(row + low, axis=1)
        habit_below = habit @ self._meant_below
        shares = habit_below.take(high, axis=1) - habit_below.take(low, axis=1)
        ratios: Floats = hits.sum(axis=2) / np.maximum(shares.sum(axis=2), 1e-12)
        return ratios.reshape(-1, *ratios.shape[2:])

    def _approved(
        self,
        decisions: Sequence[Decision],
        tiles: Whole,
        actions: Whole,
        given: Whole,
        ladders: Ladders,
    ) -> tuple[Whole, Whole]:
        """By rung, model and step, where an approved range of options begins and ends."""
        starts, ends = ladders.edges[:-1], ladders.edges[1:]
        learners, options = starts.shape[1], len(self.options)
        low, high = np.zeros((2, len(starts), len(self.models), len(given)), np.intp)
        low[0, 0], high[0, 0] = self._praise[tiles, actions].T
        high[0, 1], high[0, 2] = self._neutral, options
        fixing, planning = slice(3, 3 + learners), slice(3 + learners, None)
        fixed = self._fixes[tiles, actions, ladders.orders] & (starts < ends)
        # When the fix is out of reach, any push towards it will do, as for praise.
        can_fix = fixed.any(axis=0)
        low[:, fixing] = np.where(can_fix, starts * fixed, low[:, :1])
        high[:, fixing] = np.where(can_fix, ends * fixed, high[:, :1])
        if self._solution:
            fell = (starts <= given) & (given < ends)
            costs = np.where(starts < ends, self._costs(decisions, tiles, ladders, fell), np.inf)
            best = costs == costs.min(axis=0)
            low[:, planning], high[:, planning] = starts * best, ends * best
        return low, high

    def _costs(
        self, decisions: Sequence[Decision], tiles: Whole, ladders: Ladders, fell: np.ndarray
    ) -> Floats:
        """The expected steps left after each rung."""
        assert self._solution
        garden = self._garden
        offsets = self._offsets[tiles, ladders.orders]
        # For each step, the step that last set each tile's order; or past the last, a new dog's.
        steps, latest, setters = len(decisions), list[int](), list[int]()
        for step, (decision, tile) in enumerate(zip(decisions, tiles.tolist(), strict=True)):
            if decision.is_first or not step:
                setters = list(range(steps, steps + len(garden.tiles)))
            latest += setters
            setters[tile] = step
        made = np.empty((offsets.shape[1], steps + len(garden.tiles)), np.intp)
        made[:, :steps], made[:, steps:] = (offsets * fell).sum(axis=0), self._newborn
        before = made[:, np.array(latest).reshape(steps, -1).T]
        places = offsets + before.sum(axis=1) - before[:, tiles, np.arange(steps)]
        standing = [garden.standing(decision.move.landed) for decision in decisions]
        costs: Floats = self._steps_left[self._rows[standing], places]
        return costs


approvals = per_task(Approval)


def _meant_below(options: Floats, wobbles: Sequence[float]) -> Floats:
    """By wobble and the option given, the chance that the one meant lies below each option."""
    gaps = np.subtract.outer(options, options)
    weights = np.array([np.exp(-((gaps / (sd or 1e-6)) ** 2) / 2) for sd in wobbles])
    below = np.pad(weights.cumsum(axis=2), [(0, 0), (0, 0), (1, 0)])
    chances: Floats = below / below[..., -1:]
    return chances


def _is_fixed(order: Order, targets: frozenset[int], action: int) -> bool:
    """Whether a target is above every other action, or the action taken is below a target."""
    if not targets:
        return True
    if action in targets:
        return targets.issuperset(plan(order))
    return order[action] < max(order[target] for target in targets)
