"""A real browser, through the production set-up, with nobody touching Reload."""

import pytest
from playwright.sync_api import expect

from tests.support.faults import verified_trials
from tests.support.network import CUTS, BadNetwork
from tests.support.topology import Topology
from tests.support.walkthrough import Walkthrough

STUDY = "dogs = 1\nmax_steps = 6\nquiz = []\nsurvey = []\n"
CALM = {"reduced_motion": "reduce"}


@pytest.fixture(scope="module")
def topology(tmp_path_factory, postgres):
    with Topology(tmp_path_factory.mktemp("topology"), STUDY, postgres.new_database()) as running:
        yield running


def assert_finished_whole(walk):
    walk.leave_outcome()
    expect(walk.page.get_by_role("heading", level=1)).to_contain_text("Thank you")
    assert [trial.step for trial in walk.trials] == [1, 2, 3, 4, 5, 6]
    assert verified_trials(walk.server) >= 6


@pytest.mark.parametrize("fate", ["stripped", "swallowed"])
def test_someone_finishes_by_polling_when_their_websockets_are(fate, topology, open_page):
    page, polls = open_page(**CALM), []
    page.on("response", lambda answer: "transport=polling" in answer.url and polls.append(answer))
    with BadNetwork(topology.url, websockets=fate) as network:
        walk = Walkthrough(page, topology.instances[0]).reach_task(network.link)
        for _ in range(6):
            walk.answer(None)
        # Had any request reached the other instance, that would have refused it.
        assert len(polls) > 12
        assert {answer.status for answer in polls} == {200}
        assert_finished_whole(walk)
    assert network.done[fate]


# Last, since it leaves an instance down.
def test_the_page_recovers_by_itself_from_cuts_a_lost_database_and_a_lost_server(
    topology, open_page, postgres
):
    page, (first, second) = open_page(**CALM), topology.instances
    with BadNetwork(topology.url) as network:
        walk = Walkthrough(page, first).reach_task(network.link)
        page.evaluate("window.neverReloaded = true")
        for cut in CUTS:
            network.planned.append(cut)
            walk.answer(None)
            assert network.done["socket", cut] == 1

        postgres.stop("immediate")
        try:
            page.click("#nothing")
            expect(page.get_by_text("Your last answer is not saved yet")).to_be_visible()
        finally:
            postgres.start()
        page.locator("[data-phase=answering][data-step='5']").wait_for()

        first.kill()
        second.kill()
        expect(page.get_by_text("Connection lost")).to_be_visible()
        second.start()
        expect(page.get_by_text("Connection lost")).to_be_hidden()
        walk.answer(None)
        walk.answer(None)
        assert page.evaluate("window.neverReloaded")
        assert_finished_whole(walk)
