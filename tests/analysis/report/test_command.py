"""`pawlab analyze`, its files, and its page in Chromium."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import docx
import pandas as pd
import pytest
from playwright.sync_api import expect

from analysis.api import analyze
from tests.support.browser import PHONE, accessibility_violations
from tests.support.datasets import edit, files_in, pawlab, rows_of, simulated
from tests.support.reports import AS, Q0, REFERENCE, dogs_table

FIGURES = [
    "outcomes",
    "comparison",
    "trained_by_step",
    "learning",
    "feedback",
    "regret",
    "accounts",
    "assumed",
]
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """A whole report, made as a user makes one: by the command, in two processes."""
    folder = tmp_path_factory.mktemp("report")
    export = simulated(folder / "export", 12, conditions=[Q0, AS], name=MARKUP)
    for row, answer in enumerate(rows_of(export, "survey"), 2):
        if answer["answer"] == "A simulated answer." and row < 60:
            edit(export, "survey", row, answer=MARKUP)
    command = [sys.executable, "-m", "app", "analyze", export, "--out", folder / "out", "--jobs=2"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout.startswith("Simulated data. Analysed")
    assert all(line.startswith("Note: ") for line in done.stderr.splitlines())
    return folder / "out"


def run(source, out, *options):
    return pawlab("analyze", source, "--out", out, "--jobs=1", *options)


@pytest.fixture
def tiny(tmp_path):
    dogs_table(a=[[9], [None], [14]], b=[[20], [None]]).to_csv(tmp_path / "dogs.csv", index=False)
    return tmp_path / "dogs.csv"


def test_every_figure_is_written_in_three_formats_and_marked_as_simulated(report):
    for name in FIGURES:
        assert b"Simulated data" in (report / "figures" / f"{name}.svg").read_bytes()
        assert (report / "figures" / f"{name}.pdf").read_bytes().startswith(b"%PDF")
        assert (report / "figures" / f"{name}.png").read_bytes().startswith(b"\x89PNG")


def test_every_table_is_marked_as_simulated(report):
    tables = {path.stem: pd.read_csv(path) for path in (report / "tables").iterdir()}

    assert {"dogs", "trials", "flow", "outcomes", "success_pairs", "regret"} <= set(tables)
    assert all((table["simulated"] == 1).all() for table in tables.values())
    assert set(tables["dogs"]["success"]) == {0, 1}


def test_results_json_has_both_baselines_and_says_it_is_simulated(report):
    written = json.loads((report / "results.json").read_text(encoding="utf-8"))

    assert written["simulated"] is True
    assert written["baseline"]["published_steps"] == 11
    assert written["baseline"]["exact_steps"] == pytest.approx(8.632964)


def test_a_reports_own_table_of_dogs_gives_the_same_tests(report):
    written = json.loads((report / "results.json").read_text(encoding="utf-8"))
    again = analyze(report / "tables" / "dogs.csv")

    assert again.simulated
    assert pytest.approx(written["success"]["test"]["F"]) == again.success.test.F
    assert again.steps.anova.p == pytest.approx(written["steps"]["anova"]["p"])


def test_results_json_has_the_shape_of_the_r_answers():
    ours = analyze(REFERENCE / "pilot.csv").to_json()
    theirs = json.loads((REFERENCE / "pilot.json").read_text())

    assert ours["counts"] == theirs["counts"]
    for model in ("success", "steps"):
        assert set(ours[model]) >= set(theirs[model])
        for key in ("conditions", "pairwise"):
            for own, other in zip(ours[model][key], theirs[model][key], strict=True):
                assert set(own) >= set(other)


def test_the_page_needs_no_other_file_keeps_text_as_text_and_is_accessible(report, open_page):
    page, requests = open_page(**PHONE), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((report / "report.html").as_uri())
    page.evaluate("document.querySelectorAll('details').forEach((each) => { each.open = true; })")

    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    loaded = page.evaluate("[...document.images].map((image) => image.naturalWidth > 0)")
    assert loaded == [True] * len(FIGURES)
    expect(page.locator("h1")).to_have_text(MARKUP)
    expect(page.locator(".texts")).to_contain_text([MARKUP])
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert accessibility_violations(page) == []


def test_the_table_of_dogs_sorts_filters_and_shows_more(report, page):
    dogs = pd.read_csv(report / "tables" / "dogs.csv")
    page.goto((report / "report.html").as_uri())
    table = page.locator("#rounds-table")

    def column(number):
        return table.locator(f"td:nth-child({number}):visible").all_inner_texts()

    assert len(column(1)) == 20
    page.get_by_role("button", name="Show more").click()
    table.get_by_role("button", name="Over optimum").click()
    assert list(map(int, column(5))) == sorted(dogs["steps"])
    table.get_by_role("button", name="Regret").dblclick()
    assert list(map(float, column(8))) == pytest.approx(sorted(dogs["regret"])[::-1], abs=0.0051)
    page.get_by_label("Filter").fill("as")
    assert column(2) == ["AS"] * (dogs["condition"] == "as").sum()
    page.get_by_label("Filter").fill("q0")
    assert column(2) == ["γ = 0"] * (dogs["condition"] == "q0").sum()


def test_without_scripts_the_page_lists_every_dog(report, open_page):
    page = open_page(java_script_enabled=False)
    page.goto((report / "report.html").as_uri())
    dogs = len(pd.read_csv(report / "tables" / "dogs.csv"))
    expect(page.locator("#rounds-table tbody tr:visible")).to_have_count(dogs)


def test_word_and_latex_have_the_pages_text_and_tables(report):
    word = docx.Document(report / "report.docx")
    paragraphs = [each.text for each in word.paragraphs]
    latex = (report / "report.tex").read_text(encoding="utf-8")
    flow = pd.read_csv(report / "tables" / "flow.csv")

    assert paragraphs[:2] == [
        MARKUP,
        "Simulated data. These are not results from real participants.",
    ]
    assert any(text.startswith("The participants were simulated") for text in paragraphs)
    assert [cell.text for cell in word.tables[0].columns[1].cells] == ["Assigned", "6", "6", "12"]
    assert flow["assigned"].tolist() == [6, 6]
    assert any(run.italic and run.text == "p" for each in word.paragraphs for run in each.runs)
    assert latex.isascii()
    assert latex.count(r"\begin{longtable}") == len(word.tables)
    assert not re.search(r"(?<!\\)%", latex)


def test_odd_condition_names_stay_text_in_figures_tables_and_page(tmp_path):
    names = ["=1+1", "$\\oops$", "_x<b>", "größe"]
    dogs_table(**dict.fromkeys(names, ([9], [None]))).to_csv(tmp_path / "dogs.csv", index=False)
    done = run(tmp_path / "dogs.csv", tmp_path / "out", "--json")

    assert {row["condition"] for row in json.loads(done.stdout)["counts"]} == set(names)
    assert "'=1+1" in set(pd.read_csv(tmp_path / "out" / "tables" / "outcomes.csv")["condition"])
    assert "_x<b>" not in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert b"_x&lt;b&gt;" in (tmp_path / "out" / "figures" / "trained_by_step.svg").read_bytes()


def test_a_new_report_replaces_the_old_one_and_nothing_else(tiny, tmp_path):
    out = tmp_path / "out"
    lines = run(tiny, out, "--progress-lines").stdout.splitlines()
    shares = [int(done) / int(total) for done, total in map(str.split, lines)]
    assert shares == sorted(shares)
    assert (0.5 in shares, shares[-1]) == (True, 1)
    first = files_in(out)
    (out / "figures" / "regret.svg").write_text("from an earlier data set")
    (out / "figures" / "mine.svg").write_text("mine")

    assert run(tiny, out).exit_code == 0
    assert files_in(out) == first | {"figures/mine.svg": b"mine"}
    assert "would replace" in run(out / "tables" / "dogs.csv", out).output


@pytest.mark.parametrize("name", ["results.json", "report.html"])
def test_someone_elses_files_are_never_overwritten(tiny, tmp_path, name):
    (tmp_path / name).write_text("mine")
    done = run(tiny, tmp_path)

    assert done.exit_code == 1
    assert "is not from a Pawlab report" in done.output
    assert (tmp_path / name).read_text() == "mine"


def test_a_study_file_gives_a_bare_table_its_baselines(tiny, tmp_path):
    study = tmp_path / "study.toml"
    study.write_text('[garden]\ntiles = 3\n[[conditions]]\nname = "a"\n')
    assert "has no condition b" in run(tiny, tmp_path / "out", "--study", study).output

    study.write_text(study.read_text() + '[[conditions]]\nname = "b"\n')
    baseline = json.loads(run(tiny, tmp_path / "out", "--study", study, "--json").stdout)[
        "baseline"
    ]
    assert (baseline["published_steps"], baseline["exact_steps"]) == (None, pytest.approx(5.105263))


def test_the_manuals_examples_run_and_one_process_writes_what_two_did(
    report, tmp_path, monkeypatch
):
    manual = (Path(__file__).parents[3] / "docs" / "analysis.md").read_text(encoding="utf-8")
    examples = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    shutil.copytree(report.parent / "export", tmp_path / "export")
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in examples:
        exec(example, names)

    assert names["model"].test.df1 == 1
    assert (tmp_path / "paper" / "figure2.pdf").exists()
    assert files_in(tmp_path / "report") == files_in(report)
