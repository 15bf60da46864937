"""The show-or-do template, from consent to its report: in Chromium, on the socket, and by bots."""

import json

import pandas as pd
import pytest
from playwright.sync_api import expect

from analysis.api import analyze
from analysis.dataset.model import StudySettings
from app.study.templates import write_template
from teaching.demonstration.meadow.showing import best_showing
from teaching.demonstration.meadow.world import COLOURS, MOVES
from tests.support.browser import PHONE, accessibility_violations
from tests.support.dashboard import sign_in
from tests.support.faults import Crowd, run_command
from tests.support.servers import Server
from tests.support.visitor import Visitor

RIGHT_ANSWERS = {"q_danger": "1", "q_sign": "2", "q_steps": "0", "q_partner": "1"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("meadow")
    text = write_template("show-or-do", folder)[0].read_text(encoding="utf-8")
    text = text.replace("rounds = 16", "rounds = 2").replace("rounds = 8", "rounds = 2")
    with Server(folder, text.replace("max_steps = 50", "max_steps = 13")) as server:
        yield server


def test_a_phone_crosses_by_touch_mouse_and_keyboard_and_a_reload_loses_nothing(server, open_page):
    page = open_page(reduced_motion="reduce", **PHONE)
    submit, onward = page.locator("main form [type=submit]").first, page.locator("#onward")

    def walk(route, move):
        for letter in route:
            page.wait_for_selector("[data-phase=answering]")
            move(MOVES[letter])

    def press(word):
        page.keyboard.press(f"Arrow{word.title()}")

    def assert_sound():
        assert accessibility_violations(page) == []
        assert page.evaluate("document.documentElement.scrollWidth") == 360

    page.goto(f"{server.test_link}&condition=show")
    submit.tap()
    expect(page.locator("[data-figure] svg.field")).to_have_count(2)
    assert_sound()
    submit.tap()
    for name, value in RIGHT_ANSWERS.items():
        page.check(f"[name={name}][value='{value}']")
    submit.tap()

    walk("RR", lambda word: page.tap(f".target.{word}"))
    expect(page.locator("#caption")).to_contain_text("you lost")
    walk("RRR", lambda word: page.tap(f".target.{word}"))
    expect(page.locator("#verdict")).to_contain_text("Points")
    onward.click()
    walk("RRRRR", lambda word: page.get_by_label(f"Move {word}").click())
    expect(page.locator("#verdict")).to_have_text("Points are hidden in this round.")
    onward.click()
    page.wait_for_selector("[data-figure=partner] svg")
    submit.click()

    walk("LUU", press)
    expect(page.locator("#step-count")).to_have_text("Step 3 of 13")
    page.reload()
    expect(page.get_by_label("Move up")).to_be_disabled()
    expect(page.locator(".sign")).to_contain_text("Your partner will watch")
    assert_sound()
    boxes = [button.bounding_box() for button in page.locator(".pad button").all()]
    assert len({(box["x"], box["y"]) for box in boxes if box["y"] + box["height"] <= 640}) == 4
    walk("RRRRRDD", press)
    expect(page.locator("#outcome")).to_be_visible()
    expect(onward).to_be_enabled()
    page.keyboard.press("Enter")
    walk("UD" * 6 + "U", press)
    expect(page.locator("#caption")).to_have_text("You ran out of steps.")
    onward.click()
    page.fill("[name=q_strategy]", "Along the edge.")
    submit.click()

    rounds = server.rows("SELECT cells, score FROM dogs ORDER BY participant_id DESC, dog LIMIT 4")
    routes = [json.loads(each.cells)["moves"] for each in rounds]
    assert routes == ["RRRRR", "RRRRR", "UURRRRRDD", "UD" * 6 + "U"]
    expect(page.locator("#bonus")).to_contain_text(f"${0.02 * (rounds[2].score + 10):.2f}")


def test_the_best_showing_goes_through_the_socket_and_into_a_replay(server, page):
    visitor = Visitor(server.url).join(f"{server.test_link}&condition=show").submit()
    with visitor.submit(**RIGHT_ANSWERS).socket() as socket:
        assert "leave the meadow" in socket.give("left")["error"]
        assert "not a move" in socket.give({"up": 1})["error"]
        for _ in range(10):
            assert "dangerous" not in socket.state
            socket.give("right")
    with visitor.reload().submit().socket() as socket:
        rule = "".join("ox"[name in socket.state["dangerous"]] for name in COLOURS.values())
        best = best_showing(rule, 13)
        *_, last = [socket.give(MOVES[move]) for move in best.route]
    assert (last["outcome"]["success"], last["outcome"]["steps"]) == (True, len(best.route))
    assert not {"belief", "points", "score"} & {*last, *last["outcome"]}
    [(cells,)] = server.rows(
        "SELECT cells FROM dogs ORDER BY participant_id DESC, dog DESC LIMIT 1"
    )
    assert json.loads(cells)["belief"] == best.belief

    [(person,)] = server.rows(
        "SELECT pseudonym FROM participants WHERE token = :t", t=visitor.token
    )
    sign_in(page, server).goto(f"{server.url}/admin/participants/{person}/rounds#round-3")
    expect(page.locator("figcaption")).to_contain_text(" ".join(best.route))
    expect(page.locator("#sum")).to_contain_text("Shortfall 0.000")
    expect(page.locator("#steps tr").last).to_contain_text(f"{best.belief:.3f}")


def test_bots_outlast_a_kill_and_their_routes_reach_the_report(server, tmp_path):
    with Crowd(server, at_once=4, pause=0.02) as crowd:
        server.kill_worker()
    for command in ("export", "verify"):
        result = run_command(server, command, tmp_path / "export")
        assert result.exit_code == 0, result.output
    trials = pd.read_csv(next(tmp_path.glob("export/data/*trials*.csv")))
    assert all(bot.finished for bot in crowd.bots)
    assert len(trials) == crowd.steps

    rounds = analyze(tmp_path / "export").rounds
    assert len(rounds) == 2 * len(crowd.bots)
    alone = analyze(next(tmp_path.glob("export/data/*rounds*.csv")), study=_settings(server)).rounds
    assert alone["belief"].tolist() == pytest.approx(rounds["belief"].tolist())


def _settings(server):
    return StudySettings.parse(server.study.version, server.study.document)
