from dataclasses import replace

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from teaching.errors import InputError
from teaching.feedback.environment import PAPER_TASK, TeachingEnv
from teaching.feedback.garden import corridor
from teaching.feedback.learners import ActionSignaling
from teaching.feedback.simulation import lesson, train
from teaching.feedback.teachers import make_teacher
from teaching.feedback.training import BUTTONS, DogTask
from tests.support.dogs import FLOWERS, SARSA
from tests.support.marks import without_warnings


# The kinds that Gymnasium raises. The collector may warn here of some other test's garbage.
@without_warnings
@pytest.mark.parametrize(
    "task",
    [
        PAPER_TASK,
        DogTask(FLOWERS, ActionSignaling(), feedbacks=BUTTONS),
        DogTask(corridor(), SARSA),
    ],
)
def test_gymnasiums_checker_passes_without_a_warning(task):
    spec = gymnasium.envs.registration.EnvSpec("Teaching-v0", lambda: TeachingEnv(task))
    check_env(gymnasium.make(spec).unwrapped)


@pytest.mark.parametrize("seed", range(5))
def test_an_episode_is_the_training_of_one_dog(seed):
    env, teacher = TeachingEnv(), make_teacher("optimal", PAPER_TASK, None)
    observation, info = env.reset(seed=seed)
    endings = []
    for move, feedback in lesson(PAPER_TASK, teacher, info["seed"]):
        marks = [move.tile, 4 + move.action, 10 if move.went_home else 6 + move.landed]
        assert np.flatnonzero(observation[:11]).tolist() == marks
        observation, *ending, _ = env.step(np.float32([feedback]))
        endings.append(ending)
    assert endings == [[-1, False, False]] * (len(endings) - 1) + [[-1, True, False]]
    dog = train(PAPER_TASK, teacher, info["seed"])
    assert observation[11:] == pytest.approx(np.ravel([dog.shown(tile) for tile in range(4)]))


def test_the_step_limit_truncates_and_still_shows_the_next_move():
    env = TeachingEnv(replace(PAPER_TASK, max_steps=1))
    env.reset(seed=0)
    observation, _, terminated, truncated, _ = env.step(np.zeros(1))
    assert (terminated, truncated, observation[:11].sum()) == (False, True, 3)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(np.zeros(1))


def test_an_action_becomes_the_nearest_feedback_that_the_control_has():
    slider, buttons = TeachingEnv(), TeachingEnv(replace(PAPER_TASK, feedbacks=BUTTONS))
    actions = np.float32([[0.126], [-0.6], [7]])
    assert list(map(slider.feedback_for, actions)) == [0.13, -0.6, 1]
    assert list(map(buttons.feedback_for, actions)) == [0, -1, 1]
    with pytest.raises(InputError, match="one finite number"):
        slider.feedback_for(np.float32([np.nan]))
