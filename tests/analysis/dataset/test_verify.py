import json

import pytest

from analysis.dataset.reading import read_dataset
from analysis.dataset.verify import verify_dataset
from tests.support.datasets import edit, file_of, pawlab, rewrite, rows_of, simulated

LEARNER = """
from pathlib import Path
from teaching.feedback.learners import QLearner

Path({witness!r}).touch()

class Mine(QLearner):
    def __init__(self):
        super().__init__(alpha=0.5)
"""


def flipped(cell):
    return {"0": "1", "1": "0", "left": "right", "right": "left"}[cell]


def plus(amount):
    return lambda cell: str(json.loads(cell) + amount)


def test_an_untouched_export_verifies(pristine):
    result = pawlab("verify", pristine)

    assert result.exit_code == 0
    assert f"{len(rows_of(pristine, 'trials'))} trials and 30 dogs of 10 simulated" in result.stdout


def test_each_replay_is_handed_on_with_its_place_among_the_trials(pristine):
    dataset, people = read_dataset(pristine), []

    verify_dataset(dataset, visit=people.append)

    dogs = [dog for person in people for dog in person.rounds]
    assert [place for dog in dogs for place in dog.rows] == list(range(len(dataset.trials)))
    assert [dog.states[-1].trained for dog in dogs] == list(dataset.dogs["success"])
    moves = [state.move for dog in dogs for state in dog.states[:-1]]
    assert [move.tile for move in moves] == list(dataset.trials["tile"])


@pytest.mark.parametrize(
    ("table", "column", "change", "named"),
    [
        ("trials", "tile", plus(1), "tile is"),
        ("trials", "action", flipped, "action is"),
        ("trials", "next_tile", plus(1), "next_tile is"),
        ("trials", "went_home", flipped, "went_home is"),
        ("trials", "squirrel", flipped, "squirrel is"),
        ("trials", "slipped", flipped, "slipped is 1, but should be 0"),
        ("trials", "feedback", lambda cell: "0.37", "q_left is"),
        (
            "trials",
            "feedback",
            lambda cell: "0.375",
            "Feedback moves in steps of 0.01, and 0.375 is",
        ),
        ("trials", "do_nothing", flipped, "do_nothing is 1, but feedback is"),
        ("trials", "q_right", plus(1e-7), "q_right is"),
        ("trials", "q_right", lambda cell: "", "q_right is empty"),
        ("dogs", "success", flipped, "success is"),
        ("dogs", "steps", plus(1), "steps is"),
        ("dogs", "do_nothing_steps", plus(1), "do_nothing_steps is"),
        ("dogs", "median_response_ms", plus(1), "median_response_ms is"),
        ("participants", "finished_task", flipped, "finished_task is 0, with 3 of 3 dogs"),
        ("participants", "seed", lambda cell: "", "seed is empty"),
    ],
)
def test_a_changed_cell_is_named_and_fails_only_its_owner(export, table, column, change, named):
    row = rows_of(export, table)[1]
    edit(export, table, 3, **{column: change(row[column])})

    found = verify_dataset(read_dataset(export))

    [problem] = found.problems
    assert f"{table}_data.csv, row 3 (participant {row['participant']}): {named}" in str(problem)
    assert found.failed == {row["participant"]}


def test_a_big_export_is_shared_among_processes_with_the_same_verdict(export, monkeypatch):
    edit(export, "dogs", 2, median_response_ms="1")
    last = rows_of(export, "trials")[-1]
    edit(export, "trials", len(rows_of(export, "trials")) + 1, squirrel=flipped(last["squirrel"]))
    alone = pawlab("verify", export, "--json").stdout
    monkeypatch.setattr("app.cli.verify.BYTES_TO_SHARE", 0)
    monkeypatch.setattr("app.cli.verify.PROCESSES", 2)
    monkeypatch.setattr("analysis.dataset.parts.PEOPLE_A_PART", 2)

    assert pawlab("verify", export, "--json").stdout == alone
    assert [each["table"] for each in json.loads(alone)["problems"]] == ["trials", "dogs"]


@pytest.mark.parametrize("places", [2, 8])
def test_rounded_values_get_nobody_excluded_as_an_experiment_error(export, tmp_path, places):
    values = enumerate((float(row["q_left"]) for row in rows_of(export, "trials")), 2)
    number, value = max(values, key=lambda each: abs(each[1] - round(each[1], places)))
    edit(export, "trials", number, q_left=f"{value:.{places}f}")

    done = pawlab("analyze", export, "--out", tmp_path / "report", "--jobs", 1)

    assert done.exit_code == 1
    assert f"rounded after the export: in row {number}, q_left" in done.stderr


@pytest.mark.parametrize("cells", [{"idle": "1"}, {"excluded": "1"}, {"decision": "exclude"}])
def test_an_exclusion_that_does_not_follow_is_named_but_is_no_failed_log(export, cells):
    edit(export, "participants", 4, **cells)

    found = verify_dataset(read_dataset(export))

    assert [(each.table, each.row) for each in found.problems] == [("participants", 4)]
    assert not found.failed


@pytest.mark.parametrize(
    ("table", "place", "named"),
    [
        ("trials", 1, "this is dog 1, step 3, but dog 1, step 2 should come next"),
        ("trials", -1, "dog 3 has an outcome, but its trials stop short"),
        ("dogs", 0, "dog 1 ends here, and has no row in the dogs table"),
    ],
)
def test_a_lost_row_is_counted_and_found(export, table, place, named):
    rows = rows_of(export, table)
    del rows[place]
    rewrite(export, table, rows)

    result = pawlab("verify", export)

    assert result.exit_code == 1
    assert f"has {len(rows)} rows, and was exported with {len(rows) + 1}" in result.stderr
    assert named in result.stderr


def test_the_first_row_of_the_file_is_named_first(export):
    rewrite(export, "trials", rows_of(export, "trials")[::-1])
    last = len(rows_of(export, "trials")) + 1
    for row in (last, 2):
        edit(export, "trials", row, tile="9")

    result = pawlab("verify", export, "--json")

    assert result.exit_code == 1
    assert [problem["row"] for problem in json.loads(result.stdout)["problems"]] == [2, last]


def test_settings_may_be_laid_out_anew_but_not_changed(export):
    [file] = (export / "materials").iterdir()
    settings = json.loads(file.read_text(encoding="utf-8"))

    file.write_text(json.dumps(settings, indent=2))
    assert pawlab("verify", export).exit_code == 0
    file.write_text(json.dumps(settings | {"minutes": 99}))
    assert f"{file.name} has been edited" in pawlab("verify", export).stderr


def test_one_csv_cannot_be_verified(pristine):
    assert "no trials to recompute" in pawlab("verify", file_of(pristine, "dogs")).stderr


@pytest.fixture
def own(tmp_path):
    """An export made with an own learner, its file, and a file that appears if that is run."""
    file, witness = tmp_path / "mine.py", tmp_path / "ran"
    file.write_text(LEARNER.format(witness=str(witness)))
    learner = {"kind": "python", "file": "mine.py", "name": "Mine"}
    conditions = [{"name": "own", "learner": learner}, {"name": "usual"}]
    export = simulated(tmp_path / "export", 2, "praise", dogs=1, conditions=conditions)
    witness.unlink()
    return export, file, witness


def test_code_in_a_data_set_is_never_run(own, monkeypatch):
    export, file, witness = own
    monkeypatch.chdir(file.parent)

    result = pawlab("verify", export)

    assert result.exit_code == 1
    assert "name it with --learner" in result.stderr
    assert not witness.exists()


def test_the_stored_copy_runs_once_the_analyst_names_it(own):
    export, _, witness = own
    [copy] = (export / "materials").rglob("*.py")

    result = pawlab("verify", export, "--learner", copy)

    assert (result.exit_code, result.stderr) == (0, "")
    assert witness.exists()


@pytest.mark.parametrize(("alpha", "exit_code"), [("0.50", 0), ("0.6", 1)])
def test_a_learner_that_differs_from_the_stored_one_is_used_with_a_note(own, alpha, exit_code):
    export, file, _ = own
    file.write_text(file.read_text().replace("alpha=0.5", f"alpha={alpha}"))

    result = pawlab("verify", export, "--learner", file)

    assert result.exit_code == exit_code
    assert "differs from the source of 'mine.py' stored with study version" in result.stderr


def test_naming_an_edited_learner_gets_nobody_excluded_as_an_experiment_error(own, tmp_path):
    export, file, _ = own
    file.write_text(file.read_text().replace("alpha=0.5", "alpha=0.6"))

    result = pawlab("analyze", export, "--learner", file, "--out", tmp_path / "out", "--jobs", 1)

    assert result.exit_code == 1
    assert "Name the copy in materials/learners/" in result.stderr


def test_a_crash_in_a_named_learner_gives_its_line(own):
    export, file, _ = own
    file.write_text(file.read_text() + "    def learn(self, *_):\n        return 1 / 0\n")

    result = pawlab("verify", export, "--learner", file)

    assert result.exit_code == 1
    assert "failed: ZeroDivisionError: division by zero (line 11)" in result.stderr
