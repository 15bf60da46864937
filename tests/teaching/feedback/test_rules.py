"""Each of Ho et al.'s learners, against its definition in exact arithmetic."""

from collections import Counter
from decimal import Decimal, localcontext
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from teaching.feedback.contract import check_learner
from teaching.feedback.garden import HOME, LastMove, Move, corridor, from_drawing, without_bumps
from teaching.feedback.learners import ActionSignaling, plan
from teaching.feedback.rules.model_based import ModelBased
from teaching.feedback.rules.state_rewards import StateRewardSignaling, elect_policies
from teaching.feedback.rules.traces import TraceLearner

HO = without_bumps(from_drawing("> > H \n ^ *^ *^ \n S^ *< *^"))
SMALL = without_bumps(from_drawing("> > H \n S^ * *"))
GARDENS = st.sampled_from([SMALL, corridor(3)])
FEEDBACKS = st.sampled_from([-2.0, -1.0, -0.3, -0.1, 0.0, 0.1, 0.2, 1.0, 2.0])
LESSONS = st.lists(st.tuples(st.integers(0, 11), FEEDBACKS), max_size=14)
RATES = st.sampled_from([0.5, 0.9, 1.0])
DISCOUNTS = st.sampled_from([0.0, 0.5, 0.95])
few = settings(max_examples=25, deadline=None, derandomize=True)


def exactly(number):
    return Fraction(str(number))


def walk(garden, learner, lesson):
    """Each move and feedback, with the mind after it."""
    tile, mind = garden.start, learner.newborn(garden)
    for pick, feedback in lesson:
        action = garden.legal[tile][pick % len(garden.legal[tile])]
        move = Move(tile, action, garden.moves[tile][action])
        mind = learner.learn(mind, move, feedback)
        yield move, feedback, mind
        tile = garden.standing(move.landed)


def legal_moves(garden):
    return [(tile, action) for tile in garden.tiles for action in garden.legal[tile]]


def assert_agrees(garden, learner, mind, truth):
    for tile, row in enumerate(learner.values(mind)):
        legal = garden.legal[tile]
        best = max(truth[tile, action] for action in legal)
        assert plan(row) == tuple(action for action in legal if truth[tile, action] == best)
        expected = [float(truth.get((tile, action), 0)) for action in range(len(row))]
        assert learner.shown(row) == pytest.approx(expected, abs=1e-12)


@few
@given(GARDENS, RATES, DISCOUNTS, st.sampled_from([0.0, 0.5, 1.0]), FEEDBACKS, LESSONS)
def test_traces_follow_the_published_rule(garden, alpha, gamma, decay, initial, lesson):
    learner = TraceLearner(alpha, gamma, decay, initial)
    q, traces = dict.fromkeys(legal_moves(garden), exactly(initial)), {}
    for (tile, action, landed, *_), feedback, mind in walk(garden, learner, lesson):
        future = max((value for (at, _), value in q.items() if at == landed), default=0)
        delta = exactly(feedback) + exactly(gamma) * future - q[tile, action]
        traces = {key: e for key, e in traces.items() if key[0] != tile} | {(tile, action): 1}
        for key in traces:
            q[key] += exactly(alpha) * delta * traces[key]
            traces[key] *= exactly(gamma) * exactly(decay) * (landed != HOME)
        assert_agrees(garden, learner, mind, q)


def test_a_night_clears_the_traces():
    learner = TraceLearner()
    first = Move(HO.start, 2, HO.moves[HO.start][2])
    second = Move(first.landed, 2, HO.moves[first.landed][2])
    for ends_day in (True, False):
        before = learner.learn(learner.newborn(HO), LastMove(*first) if ends_day else first, 0.0)
        after = learner.values(learner.learn(before, second, 1.0))
        assert (after[first.tile][first.action] > 0) != ends_day


def worth(garden, rewards, gamma, policy, tile):
    total, seen = Fraction(0), {}
    while tile != HOME and tile not in seen:
        seen[tile] = total, len(seen)
        total += gamma ** (len(seen) - 1) * rewards[tile, policy[tile]]
        tile = garden.moves[tile][policy[tile]]
    if tile == HOME:
        return total
    before, steps = seen[tile]
    return before + (total - before) / (1 - gamma ** (len(seen) - steps))


def best_values(garden, rewards, gamma):
    """By trying every policy."""
    policies = list(product(*garden.legal))
    best = {
        tile: max(worth(garden, rewards, gamma, policy, tile) for policy in policies)
        for tile in (*garden.tiles, HOME)
    }
    return {(t, a): reward + gamma * best[garden.moves[t][a]] for (t, a), reward in rewards.items()}


@few
@given(GARDENS, RATES, DISCOUNTS, st.sampled_from([0.0, 1.0]), LESSONS)
def test_the_model_based_plan_is_the_best_of_all_policies(garden, alpha, gamma, initial, lesson):
    learner = ModelBased(garden, alpha, gamma, initial)
    rewards = dict.fromkeys(legal_moves(garden), exactly(initial))
    for move, feedback, mind in walk(garden, learner, lesson):
        rewards[move[:2]] += exactly(alpha) * (exactly(feedback) - rewards[move[:2]])
        assert_agrees(garden, learner, mind, best_values(garden, rewards, exactly(gamma)))


@few
@given(GARDENS, st.booleans(), LESSONS)
def test_signaling_is_bayes_rule_over_whole_policies(garden, is_uniform, lesson):
    if is_uniform:
        learner, weights = ActionSignaling(2), dict.fromkeys(product(*garden.legal), 1)
    else:
        policies, votes = (each.tolist() for each in elect_policies(garden))
        learner = StateRewardSignaling(garden, 2)
        weights = dict(zip(map(tuple, policies), votes, strict=True))
    for move, feedback, mind in walk(garden, learner, lesson):
        with localcontext(prec=70):
            takes = 1 / (1 + (-2 * Decimal(str(feedback))).exp())
            chances = dict.fromkeys(legal_moves(garden), 0)
            for policy in weights:
                weights[policy] *= takes if policy[move.tile] == move.action else 1 - takes
                for key in enumerate(policy):
                    chances[key] += weights[policy]
            whole = sum(weights.values())
            chances = {key: round(weight / whole, 55) for key, weight in chances.items()}
        assert_agrees(garden, learner, mind, chances)


def test_each_set_of_tile_rewards_votes_for_its_best_policy():
    garden, votes = corridor(3), Counter()
    for pay in product((-1, 0, 1), repeat=4):
        rewards = {(t, a): pay[garden.moves[t][a]] for t, a in legal_moves(garden)}
        q = best_values(garden, rewards, Fraction(19, 20))
        votes[tuple(int(q[tile, 1] > q[tile, 0]) for tile in garden.tiles)] += 1
    policies, counts = elect_policies(garden)
    assert dict(zip(map(tuple, policies.tolist()), counts.tolist(), strict=True)) == votes


def test_the_priors_in_hos_garden_are_the_authors():
    assert len(list(product(*HO.legal))) == 2592
    votes = sorted(elect_policies(HO)[1], reverse=True)
    assert (sum(votes), votes[:7]) == (19_683, [582, 536, 488, 402, 393, 358, 327])


@pytest.mark.parametrize(
    "learner",
    [TraceLearner(initial=1), ModelBased(corridor(3)), StateRewardSignaling(corridor(3), 2)],
)
def test_the_scanners_preview_is_what_the_dog_would_learn(learner):
    assert check_learner(learner, [corridor(3)]) == []
