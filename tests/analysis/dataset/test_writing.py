"""The rules of Psych-DS 1.5, and the care taken over the folder."""

import csv
import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from analysis.dataset.reading import read_dataset
from analysis.dataset.writing import write_dataset
from app.study.loading import build_study
from app.study.simulation import simulate_study
from teaching.errors import InputError
from tests.support.datasets import files_in, rows_of, simulated

OFFICIAL_KEYS = "study site subject session task condition trial stimulus description".split()  # noqa: SIM905


def contents(n=2):
    return simulate_study(build_study({"dogs": 1}), n, "praise")


def tables_in(export):
    for path in (export / "data").iterdir():
        with path.open(encoding="utf-8", newline="") as file:
            yield path, list(csv.reader(file))


@pytest.fixture(params=["private", "public"])
def either(request, pristine, tmp_path):
    if request.param == "private":
        return pristine
    write_dataset(tmp_path / "public", replace(contents(), public=True))
    return tmp_path / "public"


def test_data_files_are_named_and_shaped_as_psych_ds_requires(either):
    for path, rows in tables_in(either):
        assert re.fullmatch(r"([a-z]+-[a-zA-Z0-9]+)(_[a-z]+-[a-zA-Z0-9]+)*_data\.csv", path.name)
        assert set(re.findall(r"([a-z]+)-", path.name)) <= set(OFFICIAL_KEYS)
        assert len(set(rows[0])) == len(rows[0])
        assert {len(row) for row in rows} == {len(rows[0])}


def test_the_description_lists_every_column_and_no_other(either):
    description = json.loads((either / "dataset_description.json").read_bytes().decode("utf-8"))
    variables = description["variableMeasured"]

    assert (description["@context"], description["@type"]) == ("https://schema.org/", "Dataset")
    assert description["name"]
    assert description["description"]
    assert all(each["@type"] == "PropertyValue" and each["description"] for each in variables)
    columns = {name for _, rows in tables_in(either) for name in rows[0]}
    assert sorted(each["name"] for each in variables) == sorted(columns)


def test_the_readme_counts_every_table_and_explains_every_column(either):
    readme = (either / "README.md").read_text(encoding="utf-8")

    for path, (header, *rows) in tables_in(either):
        assert f"| `data/{path.name}` | {len(rows):,} |" in readme
        assert all(f"| `{name}` |" in readme for name in header)
    assert "glmer" in (either / "analysis" / "refit.R").read_text(encoding="utf-8")


def test_values_have_a_column_for_each_action_of_any_garden(tmp_path):
    grid = {"name": "grid", "garden": {"drawing": "v .\nS> H"}}
    export = simulated(tmp_path / "out", 2, "praise", conditions=[{"name": "row"}, grid])

    trials = rows_of(export, "trials")
    assert list(trials[0])[-4:] == ["q_left", "q_right", "q_up", "q_down"]
    blank = {(row["condition"], row["q_right"] == "", row["q_down"] == "") for row in trials}
    assert blank == {("row", False, True), ("grid", False, False)}


def test_people_listed_in_prolific_filters_stay_out_of_the_settings(tmp_path):
    person = "5f3a9c0b1d2e4f6a7b8c9d0e"
    filters = [{"filter_id": "custom_blocklist", "selected_values": [person]}]
    export = simulated(tmp_path / "out", 1, "praise", prolific={"filters": filters})

    assert not any(person.encode() in content for content in files_in(export).values())
    [study] = read_dataset(export).studies.values()
    assert study.document["prolific"]["filters"][0]["filter_id"] == "custom_blocklist"


@pytest.mark.parametrize("earlier", [False, True])
@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_an_export_that_stops_midway_leaves_things_as_they_were(tmp_path, earlier, error):
    def failing(records):
        yield next(records)
        raise error

    if earlier:
        write_dataset(tmp_path / "out", contents())
    before, whole = files_in(tmp_path), contents(3)

    with pytest.raises((KeyboardInterrupt, InputError), match=r"^$|No space left"):
        write_dataset(tmp_path / "out", replace(whole, records=failing(whole.records)), True)

    assert files_in(tmp_path) == before
    assert [path.name for path in tmp_path.iterdir()] == ["out"] * earlier


def test_the_working_directory_can_be_the_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_dataset(Path(), contents())

    assert len(read_dataset(".").participants) == 2


def test_an_earlier_export_is_replaced_only_on_request(export):
    with pytest.raises(InputError, match=r"already holds an export.*--replace"):
        write_dataset(export, contents())

    write_dataset(export, contents(), replace=True)

    assert len(read_dataset(export).participants) == 2
    assert len(list((export / "materials").iterdir())) == 1


@pytest.mark.parametrize("own", ["notes.txt", "analysis/refit.R", "data/mine/coded.csv"])
def test_replacing_never_loses_a_file_that_someone_added_or_changed(export, own):
    (export / own).parent.mkdir(exist_ok=True)
    (export / own).write_text("a week of work")
    before = files_in(export)

    with pytest.raises(InputError, match=f"{Path(own).name} was added or changed"):
        write_dataset(export, contents(), replace=True)

    assert files_in(export) == before


@pytest.mark.parametrize(
    ("out", "message"),
    [(".", "already holds other files"), ("thesis.tex", "is a file"), ("thesis.tex/x", "Cannot")],
)
def test_other_files_are_never_written_over(tmp_path, out, message):
    (tmp_path / "thesis.tex").write_text("mine")

    with pytest.raises(InputError, match=message):
        write_dataset(tmp_path / out, contents(), replace=True)

    assert files_in(tmp_path) == {"thesis.tex": b"mine"}


def test_the_remains_of_a_killed_export_never_hide_inside_another(tmp_path):
    (tmp_path / ".pawlab-unfinished-abc").mkdir()

    with pytest.raises(InputError, match="unfinished export"):
        write_dataset(tmp_path, contents())
