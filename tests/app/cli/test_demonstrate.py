import csv
import doctest
import json
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from app.cli import main

PAGE = Path(__file__).parents[3] / "docs" / "demonstration.md"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(command, stdin=None):
    return CliRunner().invoke(
        main, ["demonstrate", *shlex.split(command)], stdin, catch_exceptions=False
    )


def document(command, stdin=None):
    result = run(f"{command} --json", stdin)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE.read_text("utf-8"), re.S | re.M)


def test_coin_prints_both_teachers_as_json():
    found = document("coin --p 0.5 --epsilon 1/10 --delta 0.05 --runs 100")
    assert (found["ntd"], found["nstd_expected"]) == (185, pytest.approx(12.449342))
    assert found["nstd_simulated"]["runs"] == 100


def test_the_lessons_that_taxi_prints_score_as_perfect():
    found = document("taxi --actions pickup-dropoff --tie-breaks 5")
    assert found["exact"] == {"td": 31, "std": 17}
    assert found["greedy"]["td"] == found["greedy"]["literal"]["td"]["median"] >= 31
    for teacher, lesson in found["lessons"].items():
        Path(teacher).write_text(json.dumps(lesson), "utf-8-sig")
    td, std = document("score td std --actions pickup-dropoff")["lessons"]
    assert (td["literal"]["teaches"], td["literal"]["wasted_steps"]) == (True, [])
    assert (std["cooperative"]["taught_after"], std["literal"]["teaches"]) == (17, False)


def test_a_drawing_leaves_standard_output_to_the_json():
    found = document("score - --size 3 --actions pickup --draw new/a.b.SVG", "left down pickup")
    assert found["lessons"][0]["actions"] == ["left", "down", "pickup(P,L0)"]
    assert "<svg" in Path("new/a.b.svg").read_text("utf-8")


def test_bandit_and_bitflip_print_each_strategy_as_json():
    bandit = document("bandit --means 0.5,1/2 --epsilon 0.1 --delta 0.1 --runs 10")
    assert (bandit["ntd_ind"]["mean"], bandit["ntd_par"]["mean"]) == (370, 185)
    assert bandit["nstd_ind_expected"] == pytest.approx(2 * 12.449342)
    assert document("bitflip --bits 5 --runs 10")["ntd_par"]["mean"] == 736
    certain = document("bitflip --sequential --bits 3 --noisy 2 --p 1 --runs 2")
    assert certain["nstd_ind"] == {"mean": 3, "standard_error": 0, "taught": 1, "runs": 2}


def test_the_noiseless_commands_print_their_lessons_as_json():
    found = document("dimension -", "10\n01\n00")
    assert (found["td"], found["std"]) == (2, 1)
    assert found["concepts"]["00"]["td_lessons"] == [[["0", "0"], ["1", "0"]]]
    walks = document("dimension - --start 0", "00\n01")
    assert walks["concepts"]["01"]["std_lessons"] == [[["right", 1, "1"]]]
    assert document("conjunction --variables 2 --relevant 0")["td_lesson"] == [["10", 1], ["00", 0]]
    assert document("dbn 1 0") == {"td": 2, "inputs": ["00", "11"]}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("coin --p 0,5", "not a number such as 0.05"),
        ("coin --p 1/0", "not a number"),
        ("coin --p 50", "from 0 to 1"),
        ("coin --p 0.5 --epsilon 1e-9", "1,000,000 samples"),
        ("coin --p 0.5 --runs 0", "from 2 to 100,000"),
        ("bandit --arms 0", "from 1 to 1,000"),
        ("bandit --means ''", "from 1 to 1,000"),
        ("bandit --arms 3 --means 0.5", "--arms is 3"),
        ("bitflip --bits 9999999999999", "from 1 to 1,000"),
        ("bitflip --bits 3 --p 0.5,0.5", "2 chances for 3 noisy bits"),
        ("bitflip --noisy 2", "need --sequential"),
        ("bitflip --sequential --bits 13", "from 2 to 12"),
        ("bitflip --sequential --noisy 2,2", "twice"),
        ("bitflip --sequential --noisy '' --p ''", "0 chances"),
        ("dimension", "either a file"),
        ("dimension --family subsets --size 11", "from 1 to 10"),
        ("dimension --family subsets --start 3", "from 0 to 2"),
        ("dimension binary", "not UTF-8"),
        ("conjunction --variables 2 --relevant x", "whole numbers"),
        ("taxi --size 1000", "from 3 to 15"),
        ("taxi --draw lesson.txt", ".png, .pdf, .svg"),
        ("score missing", "does not exist"),
        ("score empty", "empty has no actions"),
        ("score typo", "typo: Line 2: 'lfet'"),
        ("score huge", "over 2,000,000 bytes"),
        ("score typo typo --draw a.png", "one lesson at a time"),
        ("reproduce --out empty/inside", "Cannot use"),
    ],
)
def test_a_mistake_gets_a_short_message_and_no_output(command, message):
    files = {"empty": b"", "typo": b"up\nlfet", "binary": b"\xff\xfe", "huge": b" " * 2_000_001}
    for name in files.keys() & command.replace("/", " ").split():
        Path(name).write_bytes(files[name])
    result = run(command)
    assert (result.exit_code != 0, result.stdout) == (True, "")
    assert message in result.stderr


def test_reproduce_writes_every_file_that_its_page_links_to():
    found = document("reproduce --quick --out paper --seed 3")
    page = Path("paper/reproduction.md").read_text("utf-8")
    links = re.findall(r"\]\((.*?)\)", page)
    assert len(links) == 5
    assert all((Path("paper") / link).stat().st_size for link in links)
    assert "Seed 3." in page
    assert "| NTD-PAR | 14,610.41 | 13," in page
    assert json.loads(Path("paper/reproduction.json").read_text("utf-8")) == found
    rows = list(csv.DictReader(Path("paper/table-1.csv").read_text("utf-8").splitlines()))
    assert [(row["paper"], row["exact"]) for row in rows[-2:]] == [("63", "38"), ("45", "22")]


@pytest.mark.parametrize("block", blocks("console"), ids=lambda block: block.split("\n")[0][2:50])
def test_the_commands_in_the_docs_print_what_the_page_shows(block):
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
        if command.startswith("cat "):
            Path(command.removeprefix("cat ")).write_text(shown, "utf-8")
            continue
        result = run(command.removeprefix("pawlab demonstrate "))
        assert result.exit_code == 0, result.output
        # Simulated figures may change with numpy's generator, so the page shows none.
        assert not shown or result.stdout.strip() == shown.strip()


def test_the_python_in_the_docs_runs_as_shown():
    examples = doctest.DocTestParser().get_doctest(
        "\n".join(blocks("pycon")), {}, PAGE.name, None, 0
    )
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted > 20
    assert not failed
