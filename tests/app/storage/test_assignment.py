from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import partial
from secrets import token_urlsafe

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.participant.admission import Refusal, Visitor, admit
from app.storage.assignment import from_blocks, least_filled
from app.storage.identities import Arrival
from app.storage.tables.base import now
from app.storage.tables.people import participants
from app.storage.tables.study import waves
from teaching.feedback.settings import Condition

weights = st.lists(st.integers(1, 4), min_size=1, max_size=5)


def weighted(weights):
    return [Condition(name=f"c{number}", weight=weight) for number, weight in enumerate(weights)]


def arrive(lab, *, is_test=False):
    visitor = Visitor(Arrival(), is_test=is_test)
    entering = partial(admit, lab=lab, visitor=visitor, token=token_urlsafe(), device="desktop")
    return lab.database.write(entering)


def arrive_at_once(lab, count):
    with ThreadPoolExecutor(10) as doors:
        return list(doors.map(lambda _: arrive(lab), range(count)))


def change(lab, person, **values):
    update = participants.update().where(participants.c.id == person.id).values(values)
    lab.database.write(lambda connection: connection.execute(update))


@given(weights, st.integers(1, 4))
def test_least_filled_follows_the_weights(weights, rounds):
    conditions, taken = weighted(weights), Counter()
    for _ in range(rounds * sum(weights)):
        taken[least_filled(conditions, taken)] += 1
    assert taken == {condition.name: rounds * condition.weight for condition in conditions}


def test_least_filled_breaks_ties_at_random():
    assert {least_filled(weighted([1, 1, 1]), {"c0": 1}) for _ in range(100)} == {"c1", "c2"}


@given(weights, st.integers(), st.integers(0, 50))
def test_every_block_holds_each_condition_by_its_weight(weights, seed, block):
    conditions, size = weighted(weights), sum(weights)
    orders = range(block * size + 1, (block + 1) * size + 1)
    drawn = Counter(from_blocks(conditions, seed, "main", order) for order in orders)
    assert drawn == {condition.name: condition.weight for condition in conditions}


def test_blocks_are_shuffled_by_the_seed_alone():
    def sequence(seed):
        return [from_blocks(weighted([1] * 5), seed, "main", order) for order in range(1, 26)]

    assert sequence(1) == sequence(1) != sequence(2)
    assert sequence(1)[:5] != sequence(1)[5:10]


def test_100_arrivals_for_20_places_admit_20_in_balance(make_lab, config):
    verdicts = arrive_at_once(make_lab(config, participants=20), 100)
    admitted = [verdict for verdict in verdicts if verdict is not Refusal.FULL]
    assert list(Counter(person.condition for person in admitted).values()) == [4] * 5


@pytest.mark.parametrize(
    "reason",
    [
        {"last_seen_at": now() - timedelta(minutes=21)},
        {"departure": "withdrew"},
        {"task_finished_at": now(), "idle": True},
        {"task_finished_at": now(), "decision": "exclude"},
    ],
    ids=["gone quiet", "withdrew", "did nothing", "excluded"],
)
def test_someone_unusable_reopens_a_place_in_their_condition(make_lab, config, reason):
    lab = make_lab(config, participants=5)
    unusable, *_ = arrive_at_once(lab, 5)
    assert arrive(lab) is Refusal.FULL
    change(lab, unusable, **reason)
    assert arrive(lab).condition == unusable.condition
    assert arrive(lab) is Refusal.FULL


@pytest.mark.parametrize("included", [{}, {"idle": True, "decision": "include"}])
def test_an_included_finisher_keeps_their_place_for_good(make_lab, config, included):
    lab = make_lab(config, participants=1)
    long_ago = now() - timedelta(days=9)
    change(lab, arrive(lab), task_finished_at=long_ago, last_seen_at=long_ago, **included)
    assert arrive(lab) is Refusal.FULL


def test_permuted_blocks_never_refill(make_lab, config):
    lab = make_lab(config, participants=5, assignment={"method": "blocks", "seed": 3})
    admitted = arrive_at_once(lab, 5)
    assert len({person.condition for person in admitted}) == 5
    change(lab, admitted[0], departure="withdrew")
    assert arrive(lab) is Refusal.FULL


def test_tests_and_each_wave_are_balanced_apart(make_lab, config):
    pilot = make_lab(config, wave="pilot", participants=5)
    arrive_at_once(pilot, 3)
    main = make_lab(config, participants=5)
    for _ in range(7):
        assert arrive(main, is_test=True).is_test
    assert len({person.condition for person in arrive_at_once(main, 5)}) == 5


def test_nobody_is_assigned_to_a_retired_condition(make_lab, config):
    lab = make_lab(config)
    lab.database.write(lambda connection: connection.execute(waves.update().values(retired=["as"])))
    assigned = Counter(person.condition for person in arrive_at_once(lab, 8))
    assert assigned == {"q0": 2, "q0.1": 2, "q0.45": 2, "q0.9": 2}
