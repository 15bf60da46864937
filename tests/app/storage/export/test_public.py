import re
from collections import Counter
from contextlib import closing
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.dataset.model import StudySettings
from analysis.dataset.public import Publisher
from analysis.dataset.reading import read_dataset
from analysis.dataset.verify import verify_dataset
from analysis.dataset.writing import Record
from analysis.results.compute import analyze
from app.config import Config
from app.storage import audit
from app.storage.database import open_database
from app.storage.export import export_dataset
from app.study.loading import build_study
from tests.support.datasets import files_in, play, register, rows_of

pytestmark = pytest.mark.usefixtures("rough_yardstick")


@pytest.fixture(scope="module")
def copies(tmp_path_factory):
    """A private and a public export of one study, in which `leaver` withdrew."""
    folder, study = tmp_path_factory.mktemp("public"), build_study({"max_steps": 12})
    with closing(open_database(Config(folder / "data"), create=True)) as database:
        register(database, study)
        ages = [31, 32, 33, 38, 39, 20, 21, 22, 23, 87] + [45] * 10
        for number, age in enumerate(ages):
            survey = {"age": str(age), "strategy": "I live in Elm Street", "symmetry": "The reward"}
            survey["gender"] = "Woman" if number else "Man"
            last = play(database, study, survey=survey, note="has a cough")
        play(database, study, stop_after=0, survey={"age": "50"})
        leaver = play(database, study, survey={"age": "24"}, departure="withdrew", pastes=3)

        def changes(connection):
            audit.record(connection, "dr-ann", "change", "include", last.pseudonym, "a friend")
            audit.record(connection, "dr-ann", "change", "target", "main", "30")
            audit.record(connection, "dr-ann", "change", "other", "Elm Street")

        database.write(changes)
        export_dataset(database, folder / "private")
        export_dataset(database, folder / "public", public=True)
    return SimpleNamespace(private=folder / "private", public=folder / "public", leaver=leaver)


def test_it_has_no_old_pseudonym_date_or_free_text(copies):
    everything = b"".join(files_in(copies.public).values()).decode()

    pseudonyms = [row["participant"] for row in rows_of(copies.private, "participants")]
    for private in (*pseudonyms, "Elm Street", "has a cough", "dr-ann", "a friend"):
        assert private not in everything
    assert not re.search(r"\d{4}-\d\d-\d\d|assignment_order", everything)


def test_rows_are_not_in_the_order_of_arrival(copies):
    # Here a person's seed is their place in that order.
    seeds = [int(row["seed"]) for row in rows_of(copies.public, "participants") if row["seed"]]

    assert seeds != sorted(seeds)
    assert sorted(seeds) == list(range(1, 21))


def test_demographics_are_coarse_and_rare_ones_are_withheld(copies):
    answers = Counter((row["question"], row["answer"]) for row in rows_of(copies.public, "survey"))

    # The leaver's age would have made a fifth in the twenties.
    assert answers == {
        ("age", "30 to 39"): 5,
        ("age", "40 to 49"): 10,
        ("age", "withheld"): 5,
        ("gender", "Woman"): 19,
        ("gender", "withheld"): 1,
        ("symmetry", "The reward"): 20,
    }


def test_someone_who_withdrew_is_one_row_for_the_flow_table(copies):
    [row] = [row for row in rows_of(copies.public, "participants") if row["departure"]]

    assert {name for name, cell in row.items() if cell not in ("", "0")} == {
        *("participant", "condition", "status", "study_version", "wave"),
        *("excluded", "exclusion_reason", "departure"),
    }
    for table in ("dogs", "trials", "survey", "quiz"):
        assert row["participant"] not in {r["participant"] for r in rows_of(copies.public, table)}


def test_changes_follow_people_to_their_new_names(copies):
    [renamed] = [r for r in rows_of(copies.public, "participants") if r["seed"] == "20"]

    subjects = [row["subject"] for row in rows_of(copies.public, "changes")]
    assert subjects == [renamed["participant"], "main", ""]


def test_it_verifies(copies):
    dataset = read_dataset(copies.public)

    verification = verify_dataset(dataset)

    assert (verification.problems, verification.trials) == ([], len(dataset.trials))
    assert len(dataset.dogs) == 60


def leaves(found, path=""):
    if isinstance(found, dict | list | tuple):
        for key, value in found.items() if isinstance(found, dict) else enumerate(found):
            yield from leaves(value, f"{path}/{key}")
    else:
        yield path, found


def test_it_gives_the_same_statistics(copies):
    # The survey's demographics are coarser by design.
    private, public = (
        dict(leaves(analyze(copy).to_json() | {"survey": None}))
        for copy in (copies.private, copies.public)
    )

    assert 0 < private["/success/test/p"] <= 1
    assert public == {
        path: pytest.approx(value) if isinstance(value, float) else value
        for path, value in private.items()
    }


def published(counts, bots=None):
    """How a public export spells each answer to a question with the options a, b, c and d."""
    question = {"id": "q", "prompt": "Which?", "options": list("abcd"), "demographic": True}
    study = build_study({"survey": [question]})
    about = {"study_version": study.version, "exclusion_reason": ""}
    said = [
        ({"participant": f"{test}{answer}{n}", "is_test": test, **about}, answer)
        for test, group in ((False, counts), (True, bots or []))
        for answer, count in zip("abcd", group, strict=False)
        for n in range(count)
    ]
    rows = [(person, {"question": "q", "answer": answer}) for person, answer in said]
    parsed = StudySettings.parse(study.version, study.document)
    publisher = Publisher([parsed], [person for person, _ in rows], rows)
    records = (publisher.record(Record(person, {"survey": [row]})) for person, row in rows)
    return Counter(r.rows["survey"][0]["answer"] for r in records if not r.participant["is_test"])


def test_the_next_rarest_answer_is_withheld_too_where_one_could_be_deduced():
    assert published([10, 7, 6, 1]) == {"a": 10, "b": 7, "withheld": 7}
    assert published([10, 7, 6, 0]) == {"a": 10, "b": 7, "c": 6}


@settings(max_examples=40)
@given(*[st.lists(st.integers(0, 8), min_size=4, max_size=4)] * 2)
def test_no_rare_answer_is_shown_or_left_as_the_only_one_whatever_bots_said(counts, bots):
    found = published(counts, bots)

    shown = found.keys() - {"withheld"}
    assert all(found[answer] >= 5 for answer in shown)
    assert len(shown) <= 2 or "withheld" not in found
    assert found == published(counts)


def test_its_report_says_withheld_and_not_zero(copies):
    [gender] = [each for each in analyze(copies.public).survey if each.question == "gender"]

    assert (gender.counts["Woman"], gender.counts["Man"]) == (19, None)
