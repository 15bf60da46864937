"""Exports of other tasks than the dog's, and of other designs than a list of conditions."""

import re
import shutil
from contextlib import closing
from dataclasses import replace
from functools import partial

import pytest
from sqlalchemy import Engine, event

from analysis.dataset.reading import read_dataset
from analysis.dataset.verify import verify_dataset
from analysis.dataset.writing import write_dataset
from app.config import Config
from app.storage import erasure, people
from app.storage.database import open_database
from app.storage.export import export_dataset
from app.storage.tables.responses import trials
from app.study.loading import build_study, load_study
from app.study.simulation import simulate_study
from teaching.errors import InputError
from tests.support.datasets import edit, file_of, pawlab, play, register, rows_of, simulated
from tests.support.own_task import own_task

GRID = {"garden": {"drawing": "v .\nS> H"}}
MIXED = {
    "dogs": 1,
    "max_steps": 8,
    "practice": {"dogs": 1, "max_steps": 3},
    "factors": [
        {"name": "view", "levels": {"live": {}, "hidden": {"scanner": "hidden"}}},
        {"name": "place", "within": True, "levels": {"row": {}, "grid": GRID}},
    ],
}


def verified(export, *code):
    dataset = read_dataset(export)
    found = verify_dataset(dataset, code)
    assert (found.problems, found.trials) == ([], len(dataset.trials))
    return dataset


@pytest.fixture
def store(tmp_path):
    with closing(open_database(Config(tmp_path / "data"), create=True)) as database:
        yield database


@pytest.fixture(scope="module")
def pristine(tmp_path_factory):
    return simulated(tmp_path_factory.mktemp("mixed") / "out", 8, "random", **MIXED)


@pytest.fixture
def mixed(pristine, tmp_path):
    return shutil.copytree(pristine, tmp_path / "mixed")


@pytest.mark.parametrize("public", [False, True])
def test_each_round_has_its_levels_its_block_and_whether_it_is_practice(store, tmp_path, public):
    study = build_study(MIXED)
    register(store, study)
    first, *_ = (play(store, study, "random") for _ in range(4))
    play(store, study, "random", stop_after=4, departure="withdrew")
    erased = play(store, study, "random")
    store.write(lambda c: erasure.erase(c, "ann", people.find(c, "id", erased.id)))

    export_dataset(store, tmp_path / "out", public=public)

    dataset = verified(tmp_path / "out")
    [who] = dataset.participants.query(f"seed == {first.seed}").itertuples()
    places = first.block_order.split()
    theirs = dataset.dogs[dataset.dogs["participant"] == who.participant]
    assert (who.condition, who.block_order) == (first.condition, first.block_order)
    assert theirs[["condition", "view", "place", "block", "practice"]].values.tolist() == [
        [f"{first.condition}_{place}", first.condition, place, block, block == 0]
        for block, place in enumerate([places[0], *places])
    ]
    assert len(dataset.counted_rounds) == 4 * 2
    steps = dataset.trials
    assert (steps["q_up"].isna() == steps["condition"].str.endswith("row")).all()
    assert (steps["practice"] == (steps["dog"] == 1)).all()


def test_simulated_people_fill_every_cell_and_order_evenly(pristine):
    assigned = verified(pristine).participants.groupby(["condition", "block_order"]).size()

    assert list(assigned) == [2] * 4


@pytest.mark.parametrize(
    ("table", "column", "swap", "named"),
    [
        ("participants", "block_order", ("row grid", "grid row"), "condition is|place is"),
        ("dogs", "place", ("row", "grid"), "place is"),
        ("dogs", "practice", ("0", "1"), "practice is 0, but should be 1"),
        ("dogs", "block", ("0", "2"), "block is 2, but should be 0"),
        ("trials", "practice", ("0", "1"), "practice is 0, but should be 1"),
    ],
)
def test_a_row_that_is_off_the_schedule_is_named(mixed, table, column, swap, named):
    edit(mixed, table, 2, **{column: swap[rows_of(mixed, table)[0][column] == swap[0]]})

    [problem] = verify_dataset(read_dataset(mixed)).problems

    assert any(each in problem.fault for each in named.split("|"))


def test_an_order_that_the_design_lacks_is_refused(mixed):
    edit(mixed, "participants", 2, block_order="row row")

    with pytest.raises(InputError, match=r"row 2: .* has no order 'row row'"):
        read_dataset(mixed)


def test_the_file_of_rounds_alone_keeps_its_factors_and_its_practice(pristine):
    alone, whole = read_dataset(file_of(pristine, "dogs")), read_dataset(pristine)

    assert set(alone.participants["condition"]) == {"all"}
    for column in ("condition", "view", "place", "block", "success"):
        assert list(alone.counted_rounds[column]) == list(whole.counted_rounds[column])


def test_a_design_that_changed_between_versions_is_one_data_set(store, tmp_path):
    days = {"days": {"count": 2, "steps": 3}}
    for settings in (
        {"dogs": 1, "max_steps": 8},
        MIXED | {"wave": "b"},
        {"conditions": [{"name": "d", **days}]},
    ):
        register(store, study := build_study(settings))
        play(store, study, "random")

    export_dataset(store, tmp_path / "out")

    dataset = verified(tmp_path / "out")
    assert dataset.dogs["place"].notna().sum() == 3
    in_days = dataset.trials["condition"] == "d"
    assert set(dataset.trials["day"][in_days]) == {1, 2}
    assert dataset.trials["day"][~in_days].isna().all()


def test_an_own_task_is_exported_with_its_code_which_runs_only_for_its_study(database, tmp_path):
    witness, out = tmp_path / "ran", tmp_path / "out"
    touch = f"open({str(witness)!r}, 'w').close()\n\n\nclass Lesson"
    file = own_task(tmp_path / "study", ("class Lesson", touch))
    register(database, study := load_study(file))
    play(database, study, "optimal")
    play(database, study, "optimal", stop_after=3, departure="error", error_detail="Oops")
    witness.unlink()

    export_dataset(database, out)
    refused = pawlab("verify", out)

    assert (refused.exit_code, refused.stderr.count("--study"), witness.exists()) == (1, 1, False)
    assert "9 trials and 4 lessons" in pawlab("verify", out, "--study", file).stdout
    assert {each.name for each in (out / "materials" / "task").glob("*/*")} == set(study.code)
    assert [row["exclusion_reason"] for row in rows_of(out, "participants")] == ["", "error"]
    assert [(row["round"], row["success"], row["extra"]) for row in rows_of(out, "rounds")] == [
        (number, "1", "0") for number in "1231"
    ]
    readme = (out / "README.md").read_text(encoding="utf-8")
    assert "Cards that the robot was then still unsure of." in readme
    assert "dog" not in readme + (out / "dataset_description.json").read_text()
    edit(out, "trials", 2, unsure="99")
    assert "unsure is 99, but should be" in pawlab("verify", out, "--study", file).stderr


def test_every_kind_of_cell_of_an_own_task_comes_back_as_it_was(tmp_path):
    declared = """(
        Column("said", "text", "Words.", blank=True),
        Column("side", "choice", "Side.", choices=("Left", "NA", "a, b"), blank=True),
        Column("sure", "flag", "Sure.", blank=True),
        Column("shareLeft", "number", "Share.", private=True),
    )  #"""
    cells = """{
            "said": [None, '=1, "x"\\n', "3/4"][card % 3],
            "side": [None, "Left", "NA", "a, b"][card % 4],
            "sure": [None, True, False][card % 3],
            "shareLeft": card / 7,
        }"""
    edits = ("trial_columns = ", f"trial_columns = {declared}"), ('{"unsure": after.unsure}', cells)
    file = own_task(tmp_path / "study", *edits)
    contents = partial(simulate_study, load_study(file), 4, "random")

    for public in (False, True):
        write_dataset(out := tmp_path / str(public), replace(contents(), public=public))

        steps = verified(out, file.with_name("threshold.py")).trials
        assert set(steps["side"]) == {"", "Left", "NA", "a, b"}
        assert ("shareLeft" in steps) != public


def test_a_database_that_served_two_tasks_exports_each_and_names_the_other(store, tmp_path):
    for study in (build_study({"dogs": 1, "max_steps": 8}), load_study(own_task(tmp_path / "s"))):
        register(store, study)
        play(store, study, "random")
    data = ("--data", tmp_path / "data")

    served = pawlab("export", tmp_path / "served", *data).stdout
    other = pawlab("export", tmp_path / "other", "--task", "feedback", *data).stdout

    assert "3 rounds" in served
    assert "1. --task feedback exports them" in served
    assert "--task Threshold" in other
    assert len(verified(tmp_path / "other").dogs) == 1


def test_a_stored_value_that_is_no_number_fails_only_its_owner(store, tmp_path):
    register(store, study := build_study({"dogs": 1, "max_steps": 8}))
    spoiled, _ = play(store, study), play(store, study)
    theirs = trials.update().where(trials.c.participant_id == spoiled.id, trials.c.step == 2)
    store.write(lambda connection: connection.execute(theirs, {"q_values": "[null,0.0]"}))

    export_dataset(store, tmp_path / "out")

    assert verify_dataset(read_dataset(tmp_path / "out")).failed == {spoiled.pseudonym}


def test_the_export_says_which_teacher_played(tmp_path):
    source = "class Kind:\n    def __init__(*_): ...\n    def answer(*_): return 1"
    (tmp_path / "mine.py").write_text(source)

    pawlab("simulate", tmp_path / "own", "-n", 1, "--teacher", f"{tmp_path / 'mine.py'}:Kind")
    pawlab("simulate", tmp_path / "mixed", "-n", 8)

    assert list(verified(tmp_path / "own").participants["teacher"]) == ["mine.py:Kind"]
    members = {row["teacher"] for row in rows_of(tmp_path / "mixed", "participants")}
    assert len(members - {"mixed", ""}) == len(members) > 1


def test_marking_a_question_as_demographic_protects_earlier_answers_too(store, tmp_path):
    for marked in (False, True):
        age = {"id": "age", "prompt": "Age?", "kind": "number", "demographic": marked}
        register(store, study := build_study({"dogs": 1, "max_steps": 8, "survey": [age]}))
        play(store, study, survey={"age": "87"})

    export_dataset(store, tmp_path / "out", public=True)

    assert list(verified(tmp_path / "out").survey["answer"]) == ["withheld"] * 2


def test_every_table_of_what_people_did_is_read_by_an_export(store, tmp_path):
    statements = []
    for study in (build_study({"dogs": 1, "max_steps": 8}), load_study(own_task(tmp_path / "s"))):
        register(store, study)
        play(store, study, "random")

    def note(connection, cursor, statement, *_):
        statements.append(statement)

    event.listen(Engine, "before_cursor_execute", note)
    try:
        for task in ("feedback", "threshold"):
            export_dataset(store, tmp_path / task, task=task)
    finally:
        event.remove(Engine, "before_cursor_execute", note)

    read = set(re.findall(r"WHERE (\w+)\.participant_id IN", " ".join(statements)))
    assert {table.name for table in erasure.response_tables()} - read == set()
