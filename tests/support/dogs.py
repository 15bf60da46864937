"""Gardens, learners and an oracle in fractions, for the tests of teaching by feedback."""

import re
from fractions import Fraction
from pathlib import Path

from hypothesis import strategies as st

from teaching.feedback.garden import HOME, Move, corridor, from_drawing
from teaching.feedback.learners import ActionSignaling, QLearner
from teaching.feedback.settings import PAPER_CONDITIONS, load_learner

LEFT, RIGHT, UP, DOWN = range(4)
PAPER_TASKS = {condition.name: condition.build() for condition in PAPER_CONDITIONS}
FLOWERS = from_drawing("> > H \n ^ * * \n S^ * *")
SQUARE = from_drawing("> H \n S^ <")

GUIDE = (Path(__file__).parents[2] / "docs" / "own-learner.md").read_text(encoding="utf-8")
SARSA_SOURCE, SARSA_CHECK = re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL)
[SARSA_STUDY] = re.findall(r"```toml\n(.*?)```", GUIDE, re.DOTALL)
SARSA = load_learner(SARSA_SOURCE, "sarsa.py", "Sarsa", {})

gardens = st.sampled_from(
    [
        corridor(),
        corridor(1),
        corridor(6, start=2, slip=0.3),
        from_drawing("> > H \n ^ * * \n S^ * *", slip=0.2),
        from_drawing("S>v > v \n v # v \n > > H"),
    ]
)
learners = st.one_of(
    st.sampled_from([task.learner for task in PAPER_TASKS.values()]),
    st.builds(QLearner, *(st.integers(low, 1000).map(lambda n: n / 1000) for low in (1, 0))),
    st.builds(ActionSignaling, st.sampled_from([0.001, 0.2, 0.7, 3.0, 100.0])),
)
# Round values cancel, so they make the ties that arbitrary ones would miss.
notches = st.one_of(st.sampled_from([-100, -30, -20, -10, 0, 10, 30, 100]), st.integers(-100, 100))
feedback_lists = st.lists(notches.map(lambda notch: notch / 100), min_size=1, max_size=40)
seeds = st.integers(0, 2**31 - 1)


def step(tile, action, garden=None):
    return Move(tile, action, (garden or corridor()).moves[tile][action])


def teach(learner, *lessons):
    """The mind after these (tile, action, feedback) in the paper's garden."""
    mind = learner.newborn(corridor())
    for tile, action, feedback in lessons:
        mind = learner.learn(mind, step(tile, action), feedback)
    return mind


def learn_in_fractions(learner, table, move, feedback):
    """The paper's update, in place. Action Signaling is kept as log-odds over kappa."""
    reward, old = Fraction(str(feedback)), table[move.tile][move.action]
    if isinstance(learner, ActionSignaling):
        table[move.tile][move.action] = old + reward
        return
    alpha, gamma = Fraction(str(learner.alpha)), Fraction(str(learner.gamma))
    future = 0 if move.landed == HOME else max(table[move.landed])
    table[move.tile][move.action] = (1 - alpha) * old + alpha * (reward + gamma * future)
