"""`init`, `check`, `serve` and `bots`, as a researcher types them."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from click.testing import CliRunner

from app.cli import main
from app.study.loading import load_study
from app.study.templates import TEMPLATES
from tests.support.servers import PAWLAB, clean_environment

pytestmark = pytest.mark.usefixtures("rough_yardstick")


def pawlab(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def refusal_to_serve(*arguments, **environment):
    command = [*PAWLAB, "serve", *map(str, arguments)]
    done = subprocess.run(
        command, env=clean_environment(**environment), capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    return line


def test_the_dog_template_is_the_built_in_study(tmp_path):
    pawlab("init", tmp_path)
    summary = json.loads(pawlab("check", tmp_path / "study.toml", "--json").stdout)
    assert summary["version"] == load_study().version


def test_init_never_overwrites_a_file(tmp_path):
    (tmp_path / "debrief.md").write_text("Mine")
    assert "already exists" in pawlab("init", tmp_path).output
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [
        ("debrief.md", "Mine")
    ]


def test_check_shows_both_baselines_and_the_blanks_left(tmp_path):
    (tmp_path / "study.toml").touch()
    output = pawlab("check", tmp_path / "study.toml").output
    assert output.index("11", output.index("Baseline")) < output.index("8.63")
    assert "the researcher's email address" in output


def test_check_warns_when_even_the_baseline_often_fails(tmp_path):
    (tmp_path / "study.toml").write_text("max_steps = 8")
    warnings = json.loads(pawlab("check", tmp_path, "--json").stdout)["warnings"]
    assert any("max_steps" in warning for warning in warnings)


def test_check_leaves_a_costly_baseline_for_later_and_still_gives_a_cheap_one(tmp_path):
    costly = '[[conditions]]\nname = "costly"\ngarden = { tiles = 11, slip = 0.5 }\n'
    (tmp_path / "study.toml").write_text(f'{costly}[[conditions]]\nname = "cheap"')
    first, second = json.loads(pawlab("check", tmp_path, "--json").stdout)["conditions"]
    assert "--full" in first["baseline"]
    assert "8.63" in second["baseline"]


def test_a_full_check_waits_for_what_the_quick_one_leaves(tmp_path, monkeypatch):
    monkeypatch.setattr("app.cli.study_summary.SECONDS", 0)
    (tmp_path / "study.toml").write_text(
        'epsilon = 0.123\n[bonus]\nper_dog = 0.1\n[[conditions]]\nname = "only"'
    )
    assert pawlab("check", tmp_path).output.count("--full") == 2
    output = pawlab("check", tmp_path, "--full").output
    assert "--full" not in output
    assert "(exact)" in output
    assert "Mean bonus, for a simulated" in output


# These have such a test of their own. The dog's template is the built-in study.
TESTED_ELSEWHERE = {"dog", "factorial", "show-or-do", "taxi"}


@pytest.mark.parametrize("template", sorted({*TEMPLATES} - TESTED_ELSEWHERE))
def test_each_template_goes_through_bots_export_verify_and_analyze(tmp_path, serve, template):
    pawlab("init", tmp_path / "server-0", "--template", template)
    server = serve((tmp_path / "server-0" / "study.toml").read_text())
    sent = pawlab("bots", server.test_link, "-n", 12, "--study", server.study_file, "--json")
    assert json.loads(sent.stdout)["finished"] == 12
    own = ["--study", server.study_file] if server.study.code else []
    for command in (
        ["export", tmp_path / "export", "--include-tests", "--data", server.data_dir],
        ["verify", tmp_path / "export", *own],
        ["analyze", tmp_path / "export", "--out", tmp_path / "report", "--jobs", 1, *own],
    ):
        result = pawlab(*command)
        assert result.exit_code == 0, result.output
    report = (tmp_path / "report" / "report.html").read_text()
    assert all(name in report for name in server.study.levels)


def test_100_optimal_bots_at_once_land_20_in_each_condition_and_average_the_optimum(serve):
    server = serve("dogs = 10")
    assert pawlab("bots", server.test_link, "-n", 100, "--teacher", "optimal").exit_code == 0
    conditions = server.rows("""
        SELECT count(DISTINCT id), min(success), avg(steps), avg(steps * steps), count(*)
        FROM dogs JOIN participants ON id = participant_id GROUP BY participants.condition""")
    assert len(conditions) == 5
    for people, all_trained, mean, mean_square, dogs in conditions:
        assert (people, all_trained) == (20, True)
        # The server draws its own seeds, so the bound is wide enough never to fail by chance.
        assert abs(mean - 8.632964) < 6 * ((mean_square - mean**2) / dogs) ** 0.5


def test_bots_refuse_a_link_that_would_count_them_as_people(paper_server):
    assert "test link" in pawlab("bots", paper_server.link).output
    assert "refused" in pawlab("bots", f"{paper_server.link}?test=forged").output


def test_bots_say_when_they_were_given_another_study(serve):
    server = serve('quiz = [{id = "own", prompt = "?", options = ["a", "b"], answer = "b"}]')
    assert "--study" in pawlab("bots", server.test_link, "-n", 1).output


def test_a_busy_port_is_one_line(paper_server, tmp_path):
    line = refusal_to_serve("--port", paper_server.port, "--data", tmp_path)
    assert f"Port {paper_server.port} is in use" in line


def test_a_folder_that_cannot_be_written_is_one_line(tmp_path):
    (tmp_path / "file").touch()
    assert str(tmp_path / "file") in refusal_to_serve(
        "--port", 0, "--data", tmp_path / "file" / "x"
    )


def test_a_database_from_a_newer_release_is_one_line(make_lab):
    config = make_lab().config
    with closing(sqlite3.connect(config.sqlite_file)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    assert "newer Pawlab" in refusal_to_serve("--port", 0, "--data", config.data_dir)


def test_an_unreachable_database_is_one_line_without_its_password(tmp_path, postgres):
    url = postgres.url("absent").replace("pawlab@", "pawlab:hunter2@")
    line = refusal_to_serve("--port", 0, "--data", tmp_path, DATABASE_URL=url)
    assert ("absent" in line, "hunter2" in line) == (True, False)


def test_serving_loads_no_analysis_library():
    check = (
        "import sys, app.server.serving; print({'pandas', 'scipy', 'matplotlib'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "set()\n"
