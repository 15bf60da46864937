"""TD3's networks, and one update of them."""

import numpy as np

from teaching.feedback.td3.network import Adam, Array, Network

DISCOUNT = 0.99
POLICY_NOISE = 0.2
NOISE_CLIP = 0.5
ACTION_L2_WEIGHT = 50
CRITIC_LEARNING_RATE = 1e-3
ACTOR_LEARNING_RATE = 5e-4
TAU = 0.002
POLICY_FREQUENCY = 2
HIDDEN = (64, 64)
"""The one setting here that is not the paper's."""


class Agent:
    """An actor and twin critics, each with a target network that trails it."""

    def __init__(self, inputs: int, rng: np.random.Generator) -> None:
        self.inputs, self.rng = inputs, rng
        self.actor, self.target_actor = (Network((inputs, *HIDDEN, 1), 1, rng) for _ in range(2))
        self.critics, self.target_critics = (
            Network((inputs + 1, *HIDDEN, 1), 2, rng) for _ in range(2)
        )
        self._update_targets(1)
        self._actor_adam = Adam(self.actor, ACTOR_LEARNING_RATE)
        self._critic_adam = Adam(self.critics, CRITIC_LEARNING_RATE)

    def act(self, observation: Array) -> float:
        return float(np.tanh(self.actor(observation[None]).item()))

    def update(self, batch: Array) -> None:
        """Learn from rows of observation, action, next observation and whether the dog goes on."""
        self.critic_loss(batch[:, : self.inputs + 1], self._returns(batch))
        self._critic_adam.step()
        if self._critic_adam.steps % POLICY_FREQUENCY == 0:
            self.actor_loss(batch[:, : self.inputs])
            self._actor_adam.step()
            self._update_targets(TAU)

    def critic_loss(self, taken: Array, returns: Array) -> float:
        """Both critics' mean squared error. Leaves its gradient in `critics`."""
        errors = self.critics(taken) - returns
        self.critics.backward(errors * (2 / len(taken)))
        return float(np.vdot(errors, errors)) / len(taken)

    def actor_loss(self, seen: Array) -> float:
        """The L2 penalty less the first critic's value. Leaves its gradient in `actor`."""
        actions = np.tanh(self.actor(seen))
        values = self.critics(np.hstack([seen, actions[0]]))
        slope = np.zeros_like(values)
        slope[0] = -1
        by_action = self.critics.backward(slope)[:1, :, -1:] + 2 * ACTION_L2_WEIGHT * actions
        self.actor.backward(by_action * (1 - actions**2) / len(seen))
        return float(ACTION_L2_WEIGHT * np.vdot(actions, actions) - values[0].sum()) / len(seen)

    def _returns(self, batch: Array) -> Array:
        following, goes_on = batch[:, self.inputs + 1 : -1], batch[:, -1:]
        noise = POLICY_NOISE * self.rng.standard_normal((len(batch), 1), np.float32)
        actions = np.tanh(self.target_actor(following)[0]) + noise.clip(-NOISE_CLIP, NOISE_CLIP)
        values = self.target_critics(np.hstack([following, actions.clip(-1, 1)]))
        returns: Array = DISCOUNT * goes_on * values.min(axis=0) - 1
        return returns

    def _update_targets(self, rate: float) -> None:
        self.target_actor.follow(self.actor, rate)
        self.target_critics.follow(self.critics, rate)
