import csv
import io
import json
from dataclasses import replace
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from analysis.dataset import spreadsheet
from analysis.dataset.reading import read_dataset
from analysis.dataset.tables import outcomes, tables
from analysis.dataset.verify import verify_dataset
from analysis.models.model import fit_model
from teaching.errors import InputError
from teaching.feedback.kind import KIND
from tests.support.datasets import edit, file_of, rewrite, rows_of

HEADER = "participant,condition,dog,success,steps\n"
CLEAN = HEADER + "ann,q0,1,1,12\nann,q0,2,0,40\nNA,as,1,0,1000\n007,as,1,1,9\n"


def read_text(folder, text, encoding="utf-8"):
    (folder / "dogs.csv").write_bytes(text.encode(encoding))
    return read_dataset(folder / "dogs.csv")


def test_one_csv_gives_typed_dogs_and_the_participants_that_they_imply(tmp_path):
    dataset = read_text(tmp_path, CLEAN)

    assert dataset.dogs[["participant", "dog", "success", "steps", "row"]].values.tolist() == [
        ["007", 1, True, 9, 5],
        ["NA", 1, False, 1000, 4],
        ["ann", 1, True, 12, 2],
        ["ann", 2, False, 40, 3],
    ]
    assert list(dataset.participants["condition"]) == ["as", "as", "q0"]
    assert dataset.trials is None
    assert not dataset.simulated


SAVED = {
    "a byte-order mark": "\ufeff" + CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace("12", "12,0"),
    "tabs": CLEAN.replace(",", "\t"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "a separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "words for flags": CLEAN.replace("1,12", "TRUE,12").replace("0,40", "Falsch,40"),
    "another header case": CLEAN.replace(HEADER, " Participant ,CONDITION,Dog,Success,Steps\n"),
    "a condition's case": CLEAN.replace("ann,q0,2", "ann,Q0,2"),
    "blank rows": CLEAN.replace("\n", "\n\n,,,,\n  \n"),
    "a title": 'Dogs; by condition, "final"\n\n' + CLEAN,
    "a total": CLEAN + "Total,,,2,1061\n",
    "joined files": CLEAN.replace("NA,", HEADER + "NA,"),
    "spaces": CLEAN.replace(",", ", "),
    "a separator at each end": CLEAN.replace("\n", ",\n"),
    "an extra column": "".join(f"x,{line}\n" for line in CLEAN.splitlines()),
    "thousands commas": CLEAN.replace("1000", '"1,000"'),
    "thousands points": CLEAN.replace("1000", "1.000"),
    "three decimals": HEADER + "".join(f"{line}.000\n" for line in CLEAN.splitlines()[1:]),
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_a_csv_reads_the_same_however_it_was_saved(tmp_path, text):
    found, clean = (read_text(tmp_path, each).dogs for each in (text, CLEAN))
    found, clean = (each.drop(columns=["row", "x"], errors="ignore") for each in (found, clean))

    assert_frame_equal(found, clean)


@pytest.mark.parametrize(
    ("added", "message"),
    [
        ("ann,q0,2,1,5", "row 6: participant ann, dog 2 is already in row 3"),
        ("ann,as,3,1,5", "row 6: participant ann has condition as here and q0 in row 2"),
        ("Ann,q0,3,1,5", "row 6: participant 'Ann' is nearly 'ann' of row 2"),
        ("bo,q0.,1,1,5", "row 6: condition 'q0.' is nearly 'q0' of row 2"),
        ("\n\nbo,q0,1,2,5", "row 8: success is '2', and must be 0 or 1"),
        ("bo,q0,1,,5", "row 6: success is empty"),
        ("bo,q0,1,1,0", "row 6: steps is '0', and must be a whole number from 1"),
        ("bo,q0,1,1,2.5", "row 6: steps is '2.5'"),
        ("bo,q0,1,1,inf", "row 6: steps is 'inf'"),
        ("bo,q0,1,1,#DIV/0!", "row 6: steps is '#DIV/0!'"),
        ("bo,q0,1,1,NA", "row 6: steps has no value"),
        (",q0,1,1,5", "row 6: participant is empty"),
        ("b\x1b[0m,q0,1,1,5", r"row 6: participant is 'b\\x1b"),
        ("bo,q0,1,1,5,5", "row 6: there are more cells than the header's 5"),
        ("bo,q0,1,1,5,5,5", "row 6: there are more cells than the header's 5"),
        ('"bo,q0,1', "row 6: a quote is never closed"),
    ],
)
def test_a_faulty_row_is_named(tmp_path, added, message):
    with pytest.raises(InputError, match=f"dogs.csv, {message}"):
        read_text(tmp_path, CLEAN + added + "\n")


@pytest.mark.parametrize(
    ("text", "encoding", "message"),
    [
        ("Title\n" + CLEAN.replace("success", "won"), "utf-8", "row 2: the header lacks success"),
        (CLEAN.replace("steps", "steps,Steps"), "utf-8", "has steps twice"),
        (HEADER, "utf-8", "a header and no rows"),
        ("", "utf-8", "no header row"),
        (CLEAN, "utf-16", 'save it as "CSV UTF-8"'),
        (HEADER + "".join(f"p{i},c{i},1,1,5\n" for i in range(51)), "utf-8", "the limit is 50"),
    ],
)
def test_a_file_that_is_no_table_of_dogs_says_why(tmp_path, text, encoding, message):
    with pytest.raises(InputError, match=message):
        read_text(tmp_path, text, encoding)


def test_a_condition_keeps_its_own_characters(tmp_path):
    text = CLEAN.replace("q0", "30\N{NO-BREAK SPACE}㎡").replace("as", "x²")

    assert list(read_text(tmp_path, text).dogs["condition"].cat.categories) == ["30 ㎡", "x²"]


def test_a_file_that_is_read_in_parts_is_the_same_and_a_longer_one_is_refused(
    tmp_path, monkeypatch
):
    rows = [f'p{n},q0,1,1,"{n + 1:,}"\n' for n in range(3100)]
    text = "Title\n" + HEADER + "".join(rows[:2000]) + HEADER + "".join(rows[2000:])
    whole = read_text(tmp_path, text).dogs
    monkeypatch.setattr(spreadsheet, "CELLS_AT_ONCE", 5 * 1010)

    assert_frame_equal(read_text(tmp_path, text + "Total,,,1,1\n" + "\n" * 2000).dogs, whole)
    assert sorted(whole["steps"]) == list(range(1, 3101))
    with pytest.raises(InputError, match="row 3104: there are more cells"):
        read_text(tmp_path, text + "bo,q0,1,1,5,5\n")
    with pytest.raises(InputError, match="over 3,000 rows"):
        list(spreadsheet.read_cells(tmp_path / "dogs.csv", replace(outcomes(KIND), max_rows=3000)))


def test_a_failed_dog_needs_no_steps(tmp_path):
    assert read_text(tmp_path, CLEAN.replace("0,40", "0,NA")).dogs["steps"].isna().sum() == 1


@settings(max_examples=60)
@given(st.integers(0, len(CLEAN)), st.integers(0, 4), st.text('",;\n\r\t 01.-ea', max_size=4))
def test_a_slip_of_the_hand_is_read_or_explained(tmp_path, at, deleted, typed):
    try:
        dogs = read_text(tmp_path, CLEAN[:at] + typed + CLEAN[at + deleted :]).dogs
    except InputError as error:
        assert "dogs.csv" in str(error)  # noqa: PT017
    else:
        assert not dogs.duplicated(["participant", "dog"]).any()
        assert (dogs["dog"] >= 1).all()


def resave(export, table):
    """As a German spreadsheet saves a table that someone has sorted and given a title."""
    spell = {
        "flag": lambda cell: "WAHR" if cell == "1" else "FALSCH",
        "number": lambda cell: cell and f"{float(cell):.15G}".replace(".", ","),
        "time": lambda cell: cell and "01.01.2000 00:01",
    }
    rows = [
        [spell.get(column.kind, str)(row[column.name]) for column in table.columns]
        for row in rows_of(export, table.name)
    ]
    Random(1).shuffle(rows)
    header = [name.replace("_", " ").title() for name in table.names]
    text = io.StringIO()
    csv.writer(text, delimiter=";").writerows([["My data"], [], header, *rows, [""] * len(header)])
    file_of(export, table.name).write_bytes(text.getvalue().encode("utf-8-sig"))


def test_an_export_that_came_back_from_a_spreadsheet_reads_the_same_and_verifies(export, pristine):
    declared = tables([each.design for each in read_dataset(pristine).studies.values()])
    for table in declared.values():
        resave(export, table)

    found, clean = read_dataset(export), read_dataset(pristine)

    for name, table in declared.items():
        kept = [column.name for column in table.columns if column.kind != "time"]
        assert_frame_equal(
            getattr(found, name)[kept], getattr(clean, name)[kept], rtol=1e-14, atol=0
        )
    verification = verify_dataset(found)
    assert (verification.problems, verification.trials) == ([], len(clean.trials))


@pytest.mark.parametrize(
    ("table", "cells", "message"),
    [
        ("trials", {"feedback": "15"}, "feedback is '15', and must be a number from -10 to 10"),
        ("trials", {"action": "back"}, "action is 'back', and must be one of left, right"),
        ("trials", {"step": "1"}, "step 1 is already in row 2"),
        ("trials", {"participant": "nobody"}, "nobody is not in the participants table"),
        ("dogs", {"condition": "q0"}, "has condition q0 here and as in the participants table"),
        ("dogs", {"excluded": "1"}, "excluded is 1 here, and 0 for"),
        ("survey", {"question": "mood"}, "question 'mood' is not one of"),
        ("participants", {"study_version": "v1"}, "no study version v1"),
        ("participants", {"wave": "pilot"}, "wave 'pilot' is not one of main"),
        ("participants", {"exclusion_reason": "idle"}, "excluded is 0, but exclusion_reason"),
    ],
)
def test_an_impossible_row_of_an_export_is_named(export, table, cells, message):
    edit(export, table, 3, **cells)

    with pytest.raises(InputError, match=f"{table}_data.csv, row 3: .*{message}"):
        read_dataset(export)


def test_a_table_that_was_cut_short_is_refused(export):
    rows = rows_of(export, "trials")
    rewrite(export, "trials", rows[:-1])

    with pytest.raises(
        InputError, match=f"{len(rows) - 1} rows, and was exported with {len(rows)}"
    ):
        read_dataset(export)


def test_an_analyst_excludes_someone_by_setting_one_flag(export):
    who = edit(export, "participants", 2, excluded="1")["participant"]

    dataset = read_dataset(export)

    assert dataset.participants["exclusion_reason"][0] == "researcher"
    assert set(dataset.dogs["participant"][dataset.dogs["excluded"]]) == {who}


def test_the_dogs_file_alone_keeps_its_exclusions_and_says_that_it_is_simulated(export):
    for row in (2, 3, 4):
        edit(export, "dogs", row, excluded="1")

    dataset = read_dataset(file_of(export, "dogs"))

    assert dataset.simulated
    assert list(dataset.participants["excluded"]) == [True] + [False] * 9


def test_what_is_not_an_export_of_this_release_says_so(export):
    manifest = export / "manifest.json"
    assert read_dataset(export / "data").path == export

    file_of(export, "quiz").unlink()
    with pytest.raises(InputError, match=r"quiz_data\.csv is missing"):
        read_dataset(export)
    for text, message in [(json.dumps({"format": 2}), "newer Pawlab"), ("{", "is damaged")]:
        manifest.write_text(text)
        with pytest.raises(InputError, match=message):
            read_dataset(export)
    with pytest.raises(InputError, match="is not an export"):
        read_dataset(export / "materials")


def with_incomes(folder, incomes):
    rows = [f'p{n},a,1,{n % 2},5,"{incomes[n % len(incomes)]}"\n' for n in range(12)]
    return read_text(folder, HEADER.replace("\n", ",Income\n") + "".join(rows)).dogs


@pytest.mark.parametrize("high", ["1024.25", "1,024.25", "1.024,25", "1 024,25", "1024,25"])
def test_another_column_is_kept_as_numbers_however_they_are_written(tmp_path, high):
    assert set(with_incomes(tmp_path, [high, "31", "NA"])["income"].dropna()) == {1024.25, 31}


@pytest.mark.parametrize("odd", ["1,024", "about 40", "#DIV/0!"])
def test_a_model_names_a_doubtful_number_and_makes_no_levels_of_its_column(tmp_path, odd):
    dogs = with_incomes(tmp_path, ["31", "950", odd])

    with pytest.raises(InputError, match=f"“{odd}” of income is not a number"):
        fit_model(dogs, "success ~ income")
