"""Within-people orders are assigned as conditions are."""

from collections import Counter
from functools import partial

import pytest

from app.storage import assignment, people, studies

MIXED = [
    {"name": "scanner", "levels": {"live": {}, "hidden": {"scanner": "hidden"}}},
    {"name": "limit", "within": True, "levels": {f"n{n}": {"max_steps": n} for n in (1, 2, 3)}},
]


def enrol(lab, count, first=0):
    def work(connection):
        wave = studies.load_wave(connection, lab.study.wave, lock=True)
        join = partial(assignment.enrol, connection, lab.study, wave, device="desktop")
        return [join(token=f"t{n}", is_test=False) for n in range(first, first + count)]

    return lab.database.write(work)


def arms(enrolled):
    return Counter((person.condition, person.block_order) for person in enrolled)


@pytest.mark.parametrize("method", ["least-filled", "blocks"])
def test_cells_are_even_at_every_point_and_orders_after_each_full_set(make_lab, method):
    enrolled = enrol(make_lab(factors=MIXED, assignment={"method": method, "seed": 1}), 24)
    for count in range(2, 25, 2):
        assert [each.condition for each in enrolled[:count]].count("live") == count // 2
    assert [sorted(arms(enrolled[:count]).values()) for count in (12, 24)] == [[1] * 12, [2] * 12]


def test_a_dropouts_cell_and_order_go_to_the_next_person(make_lab):
    lab = make_lab(factors=MIXED)
    leaver = enrol(lab, 12)[4]
    lab.database.write(lambda connection: people.depart(connection, leaver.id, "withdrew"))
    assert arms(enrol(lab, 1, first=12)) == arms([leaver])
