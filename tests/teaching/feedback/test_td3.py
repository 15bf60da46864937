import numpy as np
import pytest

from teaching.feedback.garden import corridor
from teaching.feedback.learners import QLearner
from teaching.feedback.td3.agent import Agent
from teaching.feedback.td3.episodes import train_td3
from teaching.feedback.td3.network import Adam, Network
from teaching.feedback.training import DogTask


@pytest.mark.parametrize("part", ["actor", "critics"])
def test_each_gradient_is_the_slope_of_its_loss(part):
    rng = np.random.default_rng(0)
    agent, batch = Agent(5, rng), rng.normal(size=(20, 7))
    network = getattr(agent, part)

    def loss():
        if part == "actor":
            return agent.actor_loss(batch[:, :5])
        return agent.critic_loss(batch[:, :6], batch[:, 6:])

    loss()
    gradient = network.gradient.copy()
    for place in [*rng.integers(len(gradient), size=150), 0, -1]:
        kept, ends = network.parameters[place], []
        for nudge in (-1e-6, 1e-6):
            network.parameters[place] = kept + nudge
            ends.append((float(network.parameters[place]), loss()))
        network.parameters[place] = kept
        (low, before), (high, after) = ends
        assert gradient[place] == pytest.approx((after - before) / (high - low), rel=1e-3, abs=1e-6)


def test_adam_moves_by_its_rate_under_a_steady_gradient_of_any_size():
    network = Network((2, 1), 1, np.random.default_rng(0))
    start, adam = network.parameters.copy(), Adam(network, 0.01)
    network.gradient[:] = 100, -0.01, 0
    for _ in range(3):
        adam.step()
    assert network.parameters - start == pytest.approx([-0.03, 0.03, 0], abs=1e-6)


def test_it_learns_to_teach_one_tile_at_the_first_step():
    task = DogTask(corridor(1), QLearner(), max_steps=10)
    run = train_td3(task, 0, lambda episodes, steps: steps < 4000)
    assert (run.steps.value, run.success) == (1, 1)
    assert run.history[0][1] > 1
