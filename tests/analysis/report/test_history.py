"""Exports of a real database: versions, waves, changes, test runs and the public form."""

from datetime import timedelta

import pytest

from analysis.api import analyze
from analysis.dataset.reading import read_dataset
from analysis.power.pilot import pilot_design
from app.config import Config
from app.storage import audit, blinding, controls, erasure, people
from app.storage.database import open_database
from app.storage.tables.base import now
from app.study.loading import build_study
from tests.support.datasets import pawlab, play, register
from tests.support.reports import AS, Q0, page_text

PILOT = {"conditions": [Q0, AS], "wave": "pilot", "blind": True, "quiz": []}


@pytest.fixture
def lab(tmp_path):
    database = open_database(Config(tmp_path / "data"), create=True)
    yield database
    database.close()


def run_wave(database, people, teacher="noisy", **settings):
    study = build_study(settings)
    register(database, study)
    for _ in range(people):
        play(database, study, teacher)
    return study


def exported(tmp_path, *options):
    out = tmp_path / f"export{''.join(options)}"
    done = pawlab("export", out, "--data", tmp_path / "data", *options)
    assert done.exit_code == 0, done.output
    return out


def test_pooled_versions_and_waves_are_stated_and_can_be_taken_apart(lab, tmp_path):
    pilot = run_wave(lab, 2, **PILOT)
    main = run_wave(lab, 4, conditions=[Q0, AS], dogs=2)
    export = exported(tmp_path)
    text = page_text(analyze(export))

    assert "pool 2 waves: main (n = 4) and pilot (n = 2)" in text
    assert "pool 2 study versions" in text
    assert f"{pilot.version} (n = 2)" in text
    assert "had 2 to 3 dogs" in text
    assert "interim analysis" in text
    for only in (analyze(export, waves=["main"]), analyze(export, versions=[main.version])):
        assert len(only.dogs) == 8
        assert "leaves out 2 of 6 participants. That left 4" in page_text(only)
        assert not any("pool" in note for note in only.history)


def test_a_condition_whose_task_changed_is_never_pooled(lab, tmp_path):
    pilot = run_wave(lab, 2, **PILOT)
    main = run_wave(lab, 2, conditions=[Q0 | {"garden": {"tiles": 3}}, AS | {"weight": 1}])
    found = analyze(exported(tmp_path))

    assert found.baselines.set_index("condition")["steps"].to_dict() == pytest.approx(
        {f"q0@{pilot.version[:7]}": 8.632964, f"q0@{main.version[:7]}": 5.105263, "as": 8.632964}
    )
    assert "The settings of q0 differ between study versions" in page_text(found)


def test_unblinding_and_every_change_after_launch_are_in_the_report(lab, tmp_path):
    run_wave(lab, 3, **PILOT)
    lab.write(lambda connection: blinding.unblind(connection, "ada", "pilot", "A safety check."))
    lab.write(
        lambda connection: audit.record(connection, "ada", "change", "target", "pilot", "to 40")
    )
    text = page_text(analyze(exported(tmp_path)))

    assert text.count("The dashboard was unblinded before entry closed, with 3 enrolled.") == 2
    assert "One change was made to the study after launch: the target was changed." in text
    assert "target pilot ada to 40 3" in text


def test_unblinding_by_closing_entry_is_told_apart_from_an_early_look(lab, tmp_path):
    run_wave(lab, 2, **PILOT)
    lab.write(lambda connection: controls.set_entry(connection, "ada", "pilot", "closed"))
    history = " ".join(analyze(exported(tmp_path)).history)

    assert "unblinded after entry closed, with 2 enrolled" in history
    assert "interim" not in history


def test_decisions_and_erasures_are_not_changes_to_the_study(lab, tmp_path):
    run_wave(lab, 3, conditions=[Q0], dogs=1)

    def tidy_up(connection):
        first, second, third = (people.find(connection, "id", number) for number in (1, 2, 3))
        controls.decide(connection, "ada", first, "exclude", "A friend.")
        controls.decide(connection, "ada", second, "include", "Sincere.")
        erasure.erase(connection, "ada", third)
        controls.set_entry(connection, "ada", "main", "closed")
        erasure.purge_ids(connection, "ada")

    lab.write(tidy_up)
    found = analyze(exported(tmp_path))

    assert found.history == []
    assert list(found.changes["kind"]) == ["inclusion", "inclusion", "privacy", "study", "privacy"]


def test_a_wave_that_reopened_after_its_unblinding_was_not_run_blind(lab, tmp_path):
    study = run_wave(lab, 2, **PILOT)
    for entry in ("closed", "open"):
        lab.write(lambda c, entry=entry: controls.set_entry(c, "ada", "pilot", entry))
    for _ in range(3):
        play(lab, study)
    text = page_text(analyze(exported(tmp_path)))

    assert "was unblinded with 2 enrolled, and 3 more joined." in text
    assert "after launch: entry was reopened." in text
    assert f"{study.version} for 2 of 5" in text


def test_a_report_on_one_wave_tells_the_history_of_that_wave_alone(lab, tmp_path):
    run_wave(lab, 2, **PILOT)
    lab.write(lambda connection: blinding.unblind(connection, "ada", "pilot", "A safety check."))
    lab.write(lambda connection: controls.set_target(connection, "ada", "pilot", 2))
    main = run_wave(lab, 0, **PILOT | {"wave": "main"})
    lab.write(lambda connection: controls.set_target(connection, "ada", "main", 3))
    for _ in range(3):
        play(lab, main)
    lab.write(lambda connection: controls.set_entry(connection, "ada", "main", "closed"))
    export = exported(tmp_path)

    assert analyze(export, waves=["main"]).history == [
        "The dashboard was unblinded after entry closed, with 3 enrolled."
    ]
    assert analyze(export).history[2:] == [
        "Wave pilot was unblinded before entry closed, with 2 enrolled.",
        "Wave main was unblinded after entry closed, with 3 enrolled.",
        "One change was made to the study after launch: the target was changed.",
    ]


def test_closing_entry_with_people_in_mid_task_gives_an_interim_report(lab, tmp_path):
    study = run_wave(lab, 2, conditions=[Q0])
    play(lab, study, stop_after=5)
    play(lab, study, stop_after=5, last_seen_at=now() - timedelta(hours=1))
    lab.write(lambda connection: controls.set_entry(connection, "ada", "main", "closed"))
    found = analyze(exported(tmp_path))

    assert found.flow[["in_progress", "dropped_out"]].sum().tolist() == [1, 1]
    assert found.history == [
        "1 participant was still taking part at export, so these results are interim."
    ]


def test_an_experiment_error_is_counted_as_one_and_changes_nothing_else(lab, tmp_path):
    study = run_wave(lab, 4, conditions=[Q0])
    before = analyze(exported(tmp_path))
    play(lab, study, stop_after=20, departure="error")
    after = analyze(exported(tmp_path, "--replace"))

    assert after.flow[["error", "dropped_out"]].sum().tolist() == [1, 0]
    assert after.to_json()["outcomes"] == before.to_json()["outcomes"]
    assert after.notes == []
    assert "We excluded 1 who had an experiment error." in page_text(after)


def test_answers_pool_over_a_rewording_and_a_failed_check_excludes(lab, tmp_path):
    check = {"id": "check", "prompt": "Choose B.", "options": ["A", "B"], "answer": "B"}
    for prompt in ("Was it fun?", "Did you enjoy it?"):
        survey = [{"id": "fun", "prompt": prompt, "kind": "scale"}, check]
        study = run_wave(lab, 0, conditions=[Q0], dogs=1, survey=survey)
        play(lab, study, survey={"fun": str(len(prompt) % 5)})
    play(lab, study, survey={"fun": "5"}, inattentive=True)
    found = analyze(exported(tmp_path))

    assert [(each.answered, each.numbers["mean"]) for each in found.survey] == [(2, 1.5)]
    assert "A later study version worded it differently." in page_text(found)
    assert "We excluded 1 who failed an attention check." in page_text(found)
    assert "Of those analysed, 2 gave no answer to one check" in page_text(found)


def test_a_scale_that_changed_is_never_pooled(lab, tmp_path):
    for most, answers in ((7, "67"), (5, "12")):
        survey = [{"id": "fun", "prompt": "Fun?", "kind": "scale", "max": most}]
        plan = {"models": ["fun ~ condition"]}
        study = run_wave(lab, 0, conditions=[Q0, AS], dogs=1, survey=survey, analysis=plan)
        for answer in answers * 2:
            play(lab, study, survey={"fun": answer}, condition="q0" if answer in "61" else "as")
    found = analyze(export := exported(tmp_path))

    assert "was not fitted: fun differs between the study versions" in page_text(found)
    means = found.scales.groupby("prompt")["mean"].apply(sorted)
    assert (means[f"Fun? [in {study.version[:7]}]"], len(means)) == ([1, 2], 2)
    assert analyze(export, versions=[study.version[:7]]).analyses.main.models[0].rows == 4


def test_a_factor_whose_level_changed_is_in_no_model(lab, tmp_path):
    for limit in (8, 9):
        levels = {"short": {"max_steps": 5}, "long": {"max_steps": limit}}
        factors = [{"name": "limit", "within": True, "levels": levels}]
        run_wave(lab, 4, dogs=1, factors=factors, analysis={"models": ["steps ~ limit"]})
    found = analyze(exported(tmp_path))

    text = page_text(found)
    assert not found.analyses.main.models[0].effects
    assert "not fitted: the study versions differ in their design or settings, which limit" in text
    assert "we fitted" not in text
    assert "Over its versions, the study had 3 conditions." in text
    assert "conditions, between participants" not in text


def test_leaving_out_a_pilot_and_previews_is_no_departure_but_part_of_a_wave_is(lab, tmp_path):
    study = {"conditions": [Q0, AS], "dogs": 1, "analysis": {"models": ["steps ~ condition"]}}
    run_wave(lab, 1, wave="pilot", **study)
    main = run_wave(lab, 4, **study)
    play(lab, main, is_test=True)
    assert analyze(exported(tmp_path), waves=["main"]).departures == []

    run_wave(lab, 1, name="Renamed", **study)
    departures = analyze(exported(tmp_path, "--public"), versions=[main.version]).departures
    assert departures[0].startswith("We left out 1 participant who took part in the same wave")


def test_conditions_that_nobody_met_are_still_part_of_the_design(lab, tmp_path):
    run_wave(lab, 2, dogs=1)
    text = page_text(analyze(exported(tmp_path)))
    assert "had 5 conditions, between participants. Nobody was assigned to 3 of its" in text


def test_a_wave_closes_when_the_next_is_served(lab, tmp_path):
    run_wave(lab, 2, **PILOT)
    run_wave(lab, 1, **PILOT | {"wave": "main"})
    lab.write(lambda connection: blinding.unblind(connection, "ada", "pilot", "It is over."))

    assert analyze(exported(tmp_path), waves=["pilot"]).history == [
        "The dashboard was unblinded after entry closed, with 2 enrolled."
    ]


def test_test_runs_count_only_when_asked_for_or_alone(lab, tmp_path):
    study = run_wave(lab, 0, **PILOT)
    for _ in range(2):
        play(lab, study, is_test=True)
    rehearsal = analyze(exported(tmp_path / ".", "--include-tests"))
    assert (len(rehearsal.dogs), rehearsal.caveat) == (6, "Test runs")

    play(lab, study)
    export = exported(tmp_path, "--include-tests", "--replace")
    real = analyze(export)
    assert (len(real.dogs), real.caveat) == (3, None)
    assert page_text(analyze(export, include_tests=True)).startswith("Test runs.")


def test_an_export_from_before_anyone_came_is_reported_as_empty(lab, tmp_path):
    run_wave(lab, 0, **PILOT)
    assert "No participant is included" in page_text(analyze(exported(tmp_path)))


def test_a_public_export_gives_the_same_statistics(lab, tmp_path):
    study = run_wave(lab, 14, "mixed", **PILOT)
    play(lab, study, departure="withdrew", survey={"age": "31"})
    play(lab, study, stop_after=20)
    play(lab, study, decision="exclude")
    play(lab, study, survey={"age": "44"})
    private, public = (analyze(exported(tmp_path, *flags)) for flags in ((), ("--public",)))

    assert private.flow[["withdrew", "in_progress", "researcher"]].sum().tolist() == [1, 1, 1]
    assert private.survey[0].numbers["mean"] == 44
    assert public.survey[0].counts == {"withheld": 1}
    differ = {"participants", "dogs", "trials", "survey", "changes"}
    for name, table in private.tables().items():
        if name not in differ:
            numbers = (
                each.select_dtypes("number").astype(float)
                for each in (table, public.tables()[name])
            )
            first, second = (each.to_numpy().ravel().tolist() for each in numbers)
            if "participant" in table:
                # A public export lists people in another order.
                first, second = sorted(first), sorted(second)
            assert first == pytest.approx(second, rel=1e-5, nan_ok=True), name


def test_power_takes_the_same_conditions_and_rates_from_a_pilot_as_the_report(lab, tmp_path):
    run_wave(lab, 4, "punish", conditions=[{"name": "a"}])
    run_wave(lab, 4, "punish", conditions=[{"name": "a", "max_steps": 20}])
    export = exported(tmp_path)

    rates = pilot_design(read_dataset(export)).rates

    assert len(rates) == 2
    assert rates == pytest.approx(dict(analyze(export).outcomes[["condition", "success"]].values))
