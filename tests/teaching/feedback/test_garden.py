import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from teaching.errors import InputError
from teaching.feedback.garden import HOME, corridor, from_drawing
from teaching.feedback.learners import QLearner
from teaching.feedback.optimum.navigator import steering_teacher
from teaching.feedback.settings import GardenSettings
from teaching.feedback.simulation import train
from teaching.feedback.training import DogTask
from tests.support.dogs import DOWN, FLOWERS, LEFT, RIGHT, UP


def test_the_default_garden_is_the_papers():
    garden = corridor()
    assert garden.actions == ("left", "right")
    assert garden.moves == ((0, 1), (0, 2), (1, 3), (2, HOME))
    assert (garden.start, garden.standing(HOME)) == (3, 3)
    assert garden.targets == ({RIGHT},) * 4
    assert garden == from_drawing("> > > S> H") == GardenSettings().build()


def test_a_grid_numbers_its_tiles_in_reading_order_and_has_four_actions():
    assert FLOWERS.actions == ("left", "right", "up", "down")
    assert (FLOWERS.size, FLOWERS.door, FLOWERS.start) == ((3, 3), (2, 0), 5)
    assert FLOWERS.flowers == {3, 4, 6, 7}
    assert FLOWERS.moves[3] == (2, 4, 1, 6)
    assert FLOWERS.moves[4] == (3, 4, HOME, 7)
    assert FLOWERS.targets[:4] == ({RIGHT}, {RIGHT}, {UP}, set())


def test_walls_stop_the_dog_as_edges_do():
    garden = from_drawing("Sv # H \n > > ^")
    assert garden.moves[0] == (0, 0, 0, 1)


def test_a_tile_with_several_targets_is_taught_by_any_of_them_or_a_tie_between_them():
    garden = from_drawing("S>v v \n > H")
    assert garden.is_taught(0, [RIGHT])
    assert garden.is_taught(0, [RIGHT, DOWN])
    assert not garden.is_taught(0, [LEFT, RIGHT])


def test_a_drawing_reads_the_same_however_it_is_spaced_or_cased():
    assert from_drawing("\r\n\t>s\tV  \r\n\r\n  >   h\r\n") == from_drawing("S> v\n> H")


@pytest.mark.parametrize(
    ("drawing", "message"),
    [
        ("", "exactly one door (H), and has 0"),
        ("H S> H", "exactly one door (H), and has 2"),
        ("> > H", "exactly one start (S), and has 0"),
        ("S> S> H", "exactly one start (S), and has 2"),
        ("S>>>H", "Row 1, column 1 of the garden is 'S>>>H'"),
        ("S> x H", "Row 1, column 2 of the garden is 'X'"),
        ("S> H \n ^", "Row 2 of the garden has 1 cells and row 1 has 2"),
        ("S^ H", "Column 1 points up or down"),
        ("S . H", "nothing to teach"),
        ("> # S> H", "tile 0 (row 1, column 1) cannot be reached from the start"),
        ("S> H <", "tile 1 (row 1, column 3) cannot be reached from the start"),
        ("> S<> H", "tile 1 (row 1, column 2) has every action as a target"),
        ("S> H \n v .", "tile 1 (row 2, column 1) has a target that points into a wall"),
        ("> < S> H", "tile 0 (row 1, column 1) has a target that never leads to the door"),
        ("> " * 64 + "S> H", "65 tiles; the limit is 64"),
    ],
)
def test_a_faulty_drawing_is_refused_with_its_place(drawing, message):
    with pytest.raises(InputError, match=re.escape(message)):
        from_drawing(drawing)


@pytest.mark.parametrize(
    ("given_settings", "message"),
    [
        ({"tiles": 0}, "1 to 64 tiles, not 0"),
        ({"tiles": 3, "start": 3}, "from 0 to 2, not 3"),
        ({"tiles": 3, "drawing": "S> H"}, "Remove `tiles` and `start`"),
        ({"slip": 0.6}, "less than or equal to 0.5"),
    ],
)
def test_faulty_settings_are_refused(given_settings, message):
    with pytest.raises(ValueError, match=message):
        GardenSettings(**given_settings)


@st.composite
def accepted_gardens(draw):
    """Random small drawings, with arrows rubbed out until the garden is accepted."""
    width, height = draw(st.integers(2, 3)), draw(st.integers(1, 3))
    marks = st.sampled_from(["<", ">", "^", "v", ">v", "^<", "#", "*"])
    cells = draw(st.lists(marks, min_size=width * height, max_size=width * height))
    door, start, *_ = draw(st.permutations(range(len(cells))))
    cells[door], cells[start] = "H", "S" + cells[start].strip("#")
    for cell in range(len(cells)):
        rows = [cells[row * width : (row + 1) * width] for row in range(height)]
        with suppress(InputError):
            return from_drawing("\n".join(map(" ".join, rows)))
        cells[cell] = cells[cell].strip("<>^v") or "."
    return draw(st.nothing())


@settings(max_examples=60)
@given(accepted_gardens())
def test_every_garden_that_is_accepted_can_be_taught_even_without_squirrels(garden):
    task = DogTask(garden, QLearner(), epsilon=0, max_steps=1000)
    assert train(task, steering_teacher(task, 1, 0), seed=1).trained
