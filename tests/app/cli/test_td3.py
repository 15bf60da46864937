import json

from click.testing import CliRunner

from app.cli import main
from teaching.feedback.td3 import episodes


def test_a_short_run_is_reported_beside_both_baselines(monkeypatch):
    monkeypatch.setattr(episodes, "FINAL_DOGS", 5)
    monkeypatch.setattr(episodes, "SELECTION_DOGS", 2)
    run = json.loads(CliRunner().invoke(main, ["td3", "--episodes", "2", "--json"]).stdout)
    assert (run["published_steps"], round(run["exact_steps"], 2)) == (11.0, 8.63)
    assert (run["trained_episodes"], len(run["history"])) == (2, 1)
    assert run["td3_interval"][0] <= run["td3_steps"] <= 200
