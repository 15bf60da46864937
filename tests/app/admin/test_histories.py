"""After any history of a lab, the Overview, the export and the Method say what is true."""

import re
from collections import Counter
from random import Random

import pytest

from analysis.api import analyze, method_paragraphs
from app.admin.wording import percent
from app.storage.export import export_dataset
from tests.support.dashboard import words
from tests.support.datasets import rows_of
from tests.support.histories import History
from tests.support.tally_task import write_own_task

EVENTS = 60
SEEDS = 1
"""Raise it to search further."""
SHORT = {"quiz": [], "survey": [], "max_steps": 6, "garden": {"tiles": 2}}
MIXED = [
    {"name": "sight", "levels": {"seen": {}, "unseen": {"scanner": "hidden"}}},
    {"name": "story", "within": True, "levels": {"pet": {}, "robot": {}}},
]
CHECK = {"id": "awake", "prompt": "Awake?", "options": ["Yes", "No"], "answer": "Yes"}
STUDIES = {
    "own": {
        "rounds": 2,
        "conditions": [{"name": "a"}, {"name": "b", "goal": 4}],
        "quiz": [],
        "survey": [],
    },
    "taxi": {
        "task": "taxi",
        "size": 3,
        "max_steps": 12,
        "conditions": [{"name": "a"}, {"name": "b", "learner": "cooperative"}],
        "quiz": [],
        "survey": [],
    },
    "conditions": SHORT | {"dogs": 2, "conditions": [{"name": "a"}, {"name": "b"}]},
    "factors": SHORT | {"dogs": 1, "factors": MIXED, "practice": {"dogs": 1}, "ratings": [CHECK]},
}


def check_overview(history, name):
    truth = history.truth
    wave, people = truth.waves[name], truth.real(name)
    page = history.researcher.get("/admin", wave=name).text
    included = [person for person in people if not person.exclusion]
    completed = sum(person.finished and person.present for person in people)

    assert re.search(r'id="included">(\d+)', page)[1] == str(len(included))
    assert re.search(r'id="active">(\d+)', page)[1] == str(sum(each.active for each in people))
    funnel = words(page, "funnel")
    assert re.search(rf"\b{wave.declined} declined\D+{wave.turned_away} ", funnel)
    assert f"Consented {len(people)} " in funnel
    assert funnel.endswith(f"Completed {completed}")
    errors = sum(person.departure == "error" and not person.erased for person in people)
    assert (
        re.findall(r'id="errors".*?(\d+) (?:person|people)', page, re.S) == [str(errors)][:errors]
    )
    rounds = [] if truth.is_blind(name) else [each for p in included for each in p.rounds]
    share = sum(success for _, success in rounds) / len(rounds) if rounds else None
    assert words(page, "success").startswith(percent(share) + " ")
    for condition, count in Counter(condition for condition, _ in rounds).items():
        assert re.search(rf'data-condition="{condition}".*?numeric">(\d+)', page, re.S)[1] == str(
            count
        )


def check_export(truth, export):
    found = {row["participant"]: row["exclusion_reason"] for row in rows_of(export, "participants")}
    assert found == {person.pseudonym: person.exclusion for person in truth.real()}
    for row in rows_of(export, "waves"):
        wave = truth.waves[row["wave"]]
        assert (int(row["declined"]), int(row["turned_away"])) == (wave.declined, wave.turned_away)
        assert row["entry"] == (wave.entry if row["wave"] == truth.served else "closed")
        assert row["unblinded"] == str(int(wave.unblinded_with is not None))


def check_method(truth, export, name):
    wave, people = truth.waves[name], truth.real(name)
    results = analyze(export, waves=[name], learners=list(export.parent.glob("own.py")))
    method = str(method_paragraphs(results)["Participants"])
    included = [person for person in people if not person.exclusion]

    assert re.search(rf"(That left|The data set held) {len(people)} participant", method)
    assert len(results.rounds) == sum(len(person.rounds) for person in included)
    assert results.versions["joined_blind"].sum() == sum(each.joined_blind for each in people)
    said = re.search(r"(One|\d+) changes? w\w+ made to the study after launch: (.*?)\.", method)
    assert (said[1].replace("One", "1") if said else "0") == str(wave.changes.total())
    assert all(change in said[2] for change in wave.changes)
    if wave.unblinded_with is None:
        assert "unblinded" not in method
    else:
        later = len(people) - wave.unblinded_with
        sequel = f", and {later} more joined." if later else "."
        assert f"with {wave.unblinded_with} enrolled{sequel}" in method
    is_open = name == truth.served and wave.entry != "closed"
    assert not (is_open and "after entry closed" in method)
    assert ("Entry had not been closed" in method) == is_open
    assert ("restored from a backup" in method) == bool(truth.restores)


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("study", STUDIES)
def test_every_count_and_sentence_is_true_after_any_history(make_app, tmp_path, study, seed):
    task = {"task": write_own_task(tmp_path)} if study == "own" else {}
    history = History(make_app, tmp_path, Random(f"{study} {seed}"), STUDIES[study] | task)
    try:
        for number in range(1, EVENTS + 1):
            history.advance()
            if number % 4 == 0:
                check_overview(history, history.truth.served)
        export_dataset(history.lab.database, export := tmp_path / "export")
        check_export(history.truth, export)
        for name in {person.wave for person in history.truth.real()}:
            check_overview(history, name)
            check_method(history.truth, export, name)
    except AssertionError as error:
        error.add_note(f"After: {', '.join(history.happened)}")
        raise
