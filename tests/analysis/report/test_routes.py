"""A CSV of routes, through to the report. The routes here are made up."""

import pytest

from analysis.api import analyze
from analysis.dataset.model import StudySettings
from analysis.power.design import paper_design
from analysis.power.study import study_design
from analysis.report.contents import compose
from analysis.style import FULL_WIDTH, HALF_WIDTH
from app.study.loading import build_study
from teaching.errors import InputError
from tests.support.reports import page_text

STUDY = build_study({"task": "meadow", "max_steps": 9})
HEADER = "participant,condition,rule,moves\n"
ROUTES = HEADER + (
    "a,do,ooo,RRRRR\na,do,oxx,UURRRRRDD\nb,do,ooo,URRRRRD\nb,do,oxx,RRRRR\n"
    "c,show,ooo,RRDRRUR\nc,show,oxx,RUURRRRDD\nd,show,ooo,UDUDUDUDU\nd,show,oxx,RUURRRRDD\n"
)


def analysed(folder, text):
    (file := folder / "routes.csv").write_text(text, encoding="utf-8")
    return analyze(file, study=StudySettings.parse(STUDY.version, STUDY.document))


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return analysed(tmp_path_factory.mktemp("routes"), ROUTES)


def test_each_route_is_scored_against_the_best_of_its_length(results):
    rounds = results.tables()["rounds"].set_index(["participant", "rule"])
    straight, round_the_edge = rounds.loc["a", "ooo"], rounds.loc["a", "oxx"]
    assert (straight["belief"], straight["shortfall"]) == (pytest.approx(0.582189, abs=1e-6), 0)
    assert round_the_edge["shortfall"] == pytest.approx(0.7440 - 0.5942, abs=1e-4)
    assert rounds.loc[("b", "oxx"), ["points", "needless_dangers"]].tolist() == [4, 3]
    assert rounds.loc[("d", "ooo"), ["success", "revisits"]].tolist() == [False, 8]
    person = results.participants.set_index("participant").loc["a"]
    assert person["mean_shortfall"] == pytest.approx(round_the_edge["shortfall"] / 2)


def test_the_report_leads_with_belief_and_claims_no_order_that_the_file_lacks(results):
    contents = compose(results)
    assert [figure.name for figure in contents.figures[:2]] == ["belief", "routes"]
    assert "learning" in contents.undrawn
    assert results.to_json()["models"][0]["model"] == "belief ~ condition"
    assert "leave out 1 route for which no safest route is as short" in page_text(results)
    assert contents.figures[0].draw(results, HALF_WIDTH).axes[0].patches
    assert len(contents.figures[1].draw(results, FULL_WIDTH).axes) == 8 * 3


def test_a_file_as_someone_would_save_it_gives_the_same_rounds(results, tmp_path):
    rows = [line.split(",") for line in ROUTES.splitlines()[:0:-1]]
    arrows = str.maketrans({"U": "↑ ", "D": "Down, ", "R": "r-"})
    text = "\ufeffMy routes\r\n\r\nRule;Moves;Participant;Condition;Score\r\n" + "".join(
        f"{rule.upper()};{moves.translate(arrows)};{who};{aim};3\r\n"
        for who, aim, rule, moves in rows
    )
    text = text.replace(";show;", ";Show;", 1)
    assert analysed(tmp_path, text).rounds.equals(results.rounds)


def test_a_round_column_gives_the_order_and_practice_is_left_out(tmp_path):
    text = "round,practice," + HEADER + "1,1,a,do,ooo,RRRR\n3,0,a,do,ooo,RRRRR\n2,0,a,do,xxx,RRRRR"
    found = analysed(tmp_path, text)
    assert found.rounds[["round", "rule"]].to_numpy().tolist() == [[2, "xxx"], [3, "ooo"]]
    assert len(found.learning) == 2


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        ("e,do,ooo,RUUU", r"move 4 \(up\) would leave the meadow"),
        ("e,do,ooo,RRRR", "stops short of the goal"),
        ("e,do,ooo,UDUDUDRRRRR", "11 moves, and the study file allows 9"),
        ("e,do,oo,RRRRR", "must be one of ooo"),
        ("e,do,ooo,", "moves is empty"),
        ("a,do,ooo,RRRRR", "Remove the duplicate"),
    ],
)
def test_a_fault_is_named_by_its_row(tmp_path, row, fault):
    with pytest.raises(InputError, match=f"row 10: .*{fault}"):
        analysed(tmp_path, ROUTES + row)


def test_a_file_with_no_routes_says_so(tmp_path):
    with pytest.raises(InputError, match="no rows"):
        analysed(tmp_path, HEADER)


def test_power_is_that_of_belief():
    design = study_design(STUDY, paper_design())
    assert (design.formula.text, design.dogs) == ("belief ~ condition", 8)
    assert design.rates["show"] > design.rates["do"]
