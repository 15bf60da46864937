from dataclasses import dataclass

from teaching.feedback.learners import Learner, exact


@dataclass(frozen=True)
class Sarsa(Learner):
    alpha: float = 0.9
    gamma: float = 0.9

    def newborn(self, garden):
        table = [[exact(0)] * len(garden.actions) for _ in garden.tiles]
        return table, None

    def learn(self, mind, move, feedback):
        table, pending = mind
        if pending:
            table = self.updated(table, *pending, future=table[move.tile][move.action])
        return table, (move, feedback)

    def values(self, mind):
        table, pending = mind
        return self.updated(table, *pending, future=0) if pending else table

    def updated(self, table, move, feedback, future):
        target = exact(feedback) + (0 if move.went_home else exact(self.gamma) * future)
        copy = [list(row) for row in table]
        copy[move.tile][move.action] += exact(self.alpha) * (target - table[move.tile][move.action])
        return copy
