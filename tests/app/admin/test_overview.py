import re
from datetime import timedelta
from statistics import fmean, median

from hypothesis import given
from hypothesis import strategies as st

from app.admin import wording
from app.admin.demo.past import add_past
from app.admin.overview import figures
from app.storage.tables.base import now
from app.storage.tables.people import participants
from tests.support.dashboard import change, finisher, rows, words
from tests.support.servers import wait_until

TWO = [{"name": "a"}, {"name": "b", "weight": 2}]


def with_baselines(researcher):
    return wait_until(lambda: "calculating" not in (page := researcher.get("/admin").text) and page)


def test_the_figures_equal_a_count_by_hand(run_study, config):
    researcher = run_study(60, config, conditions=TWO, participants=90, dogs=2, max_steps=20)
    lab = researcher.lab
    change(lab, finisher(lab, 0), decision="exclude")
    change(lab, finisher(lab, 1), is_test=True)
    change(lab, finisher(lab, 2), departure="withdrew")
    change(lab, finisher(lab, 3), idle=True, reconnects=3)
    change(lab, finisher(lab, 4), reconnects=2)
    with lab.database.read() as connection:
        people = [each for each in connection.execute(participants.select()) if not each.is_test]
    dogs = rows(lab, "SELECT * FROM dogs")
    page = researcher.get("/admin").text

    for name, target in (("a", 30), ("b", 60)):
        theirs = [each for each in people if each.condition == name]
        included = {
            each.id
            for each in theirs
            if each.task_finished_at and not (each.idle or each.decision or each.departure)
        }
        met = [dog for dog in dogs if dog.participant_id in included]
        success = fmean(dog.success for dog in met)
        steps = fmean(dog.steps for dog in met)
        assert f"{name} {len(included)} of {target}" in words(page, "progress")
        shown = (
            rf"{name} Q-learning[^%]* {len(met)} dogs {success:.0%} trained .*?{steps:.1f} steps"
        )
        assert re.search(shown, words(page, "outcomes"))
        stages = ("instructions", "quiz", "task", "survey")
        stopped = [sum(each.stage == stage for each in theirs) for stage in stages]
        stopped.append(sum(bool(each.departure) for each in theirs))
        share = sum(stopped) / len(theirs)
        assert f"{name} {' '.join(map(str, stopped))} {share:.0%}" in words(page, "drop-out")

    passed = sum(each.stage in ("task", "survey", "complete") for each in people)
    assert "Opened the link 67 Consented 59" in words(page, "funnel")
    assert f"Passed the quiz {passed} " in words(page, "funnel")
    completed = sum(each.stage == "complete" and not each.departure for each in people)
    assert words(page, "funnel").endswith(f"Completed {completed}")
    reconnects = [each.reconnects for each in people if each.reconnects]
    trouble = f"{len(reconnects)} people had to reconnect, {sum(reconnects)} times"
    assert trouble in words(page, "connections")

    mistakes = rows(
        lab,
        "SELECT count(*) FROM quiz_answers JOIN participants ON id = participant_id "
        "WHERE attempt = 1 AND NOT correct AND NOT is_test GROUP BY question",
    )
    assert re.search(
        r"(\d+) of (\d+)", words(page, "quiz").partition("Most often")[2]
    ).groups() == (
        str(max(mistakes)[0]),
        str(passed),
    )
    assert '<dd id="included">1<' in researcher.get("/admin", tests=1).text


def test_the_median_time_is_that_of_people_who_completed(run_study, config):
    researcher = run_study(4, config, teacher="optimal", dogs=1)
    lab, start = researcher.lab, now().replace(microsecond=0) - timedelta(days=2)
    people = rows(lab, "SELECT id FROM participants")
    for times in ([60, 100, 200, 90_000], [60, 100, 200, None], [60, 100, 200, -3600]):
        for person, seconds in zip(people, times, strict=True):
            end = seconds and start + timedelta(seconds=seconds)
            change(
                lab,
                person,
                stage="complete" if end else "survey",
                consented_at=start,
                completed_at=end,
            )
        expected = wording.duration(median(each for each in times if each and each > 0))
        assert f'id="median-time">{expected}<' in researcher.get("/admin").text


def test_an_empty_study_shows_how_to_begin_and_the_papers_baselines(run_study):
    page = with_baselines(run_study())
    assert "overview nobody" in page
    assert "http://localhost/join" in page
    assert words(page, "outcomes").count("paper 11, optimal 8.63") == 5
    assert "baseline, 11 steps" in words(page, "outcomes")


def test_baselines_follow_each_condition(run_study):
    conditions = [{"name": "short", "garden": {"tiles": 3}}, {"name": "few", "control": "buttons"}]
    shown = words(with_baselines(run_study(conditions=conditions)), "outcomes")
    short, few = re.search(r"short (.*?) few (.*?) few:", shown).groups()
    assert "3 tiles" in short
    assert re.search(r"optimal \d\.\d\d", short)
    assert "optimal" not in few
    assert re.search(r"navigating [\d.]+ \([\d.]+ to [\d.]+\)", few)
    assert "buttons cannot" in shown
    assert "11 steps" not in shown


def test_versions_are_pooled_only_where_the_task_is_the_same(run_study):
    run_study(8, teacher="optimal", dogs=1, conditions=TWO)
    changed = [{"name": "a"}, {"name": "b", "garden": {"tiles": 3}}]
    researcher = run_study(0, name="Renamed", dogs=1, conditions=changed)
    add_past(researcher.lab, 8, teacher="optimal")
    shown = words(researcher.get("/admin").text, "outcomes")
    assert re.findall(r"\b([ab]) Q-learning", shown) == ["a", "b", "b"]
    assert shown.count("as in v") == 1
    assert words(researcher.get("/admin/control").text, "versions").count("8 people") == 2


def test_an_earlier_wave_is_counted_apart(run_study):
    run_study(5, wave="pilot", dogs=1)
    researcher = run_study(2, dogs=1)
    assert "2 started in all" in researcher.get("/admin").text
    assert "5 started in all" in researcher.get("/admin", wave="pilot").text
    assert researcher.get("/admin", wave="other\0").status_code == 404


@given(st.integers(0, 10_000), st.lists(st.integers(1, 100), min_size=1, max_size=50))
def test_the_conditions_targets_add_up_to_the_target(places, weights):
    shares = figures.share_out(places, dict(enumerate(weights)))
    assert sum(shares.values()) == places
    for name, weight in enumerate(weights):
        assert abs(shares[name] - places * weight / sum(weights)) < 1
