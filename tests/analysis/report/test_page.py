"""The page on paper, and at its largest."""

import re
from dataclasses import replace
from io import BytesIO

import pandas as pd
import pytest
from pypdf import PdfReader

from analysis.api import analyze
from analysis.report.contents import compose
from analysis.report.page import PICTURE_BYTES, Pictures, render_page
from analysis.results.survey import Answers
from analysis.style import data_url, new_figure
from tests.support.reports import dogs_table

NAMES = [f"a_condition_with_a_rather_long_name_{x}" for x in (0.9, 0.45, 0.1, 0, 1, 2)]
TYPED = [f"Typed answer number {number}." for number in range(48)]
PIXEL = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="


def html(results):
    contents = compose(results)
    pictures = {each.name: Pictures(PIXEL, PIXEL) for each in contents.figures}
    return render_page(results, contents, pictures)


@pytest.fixture(scope="module")
def results():
    people = [[12, None, 20], [None, None, 9], [15, 30, 11]] * 3
    found = analyze(dogs_table(**dict.fromkeys(NAMES, people)).assign(simulated=1))
    return replace(found, survey=[Answers("why", "Why?", False, len(TYPED), texts=TYPED)])


def test_a_printed_report_loses_nothing(results, page):
    page.set_content(html(results))
    page.get_by_label("Filter").fill("no such participant")
    sheets = [each.extract_text() for each in PdfReader(BytesIO(page.pdf())).pages]
    printed = re.sub(r"\s", "", "".join(sheets))

    assert all(text.replace(" ", "") in printed for text in TYPED)
    assert all(printed.count(name) == 3 for name in results.participants["participant"])
    assert all("Simulated data" in sheet for sheet in sheets)
    listing = [sheet for sheet in sheets if re.search(r"\b(yes|no) \d+$", sheet, re.MULTILINE)]
    assert len(listing) > 1
    assert all("Participant Condition Dog" in sheet for sheet in listing)

    # The width of A4 between the margins.
    page.set_viewport_size({"width": 703, "height": 900})
    page.emulate_media(media="print")
    edges = page.locator("table").evaluate_all(
        "all => all.map(x => x.getBoundingClientRect().right)"
    )
    assert max(edges) <= 703


def test_conditions_sort_in_the_order_of_the_tables(results, page):
    order = [each.name for each in results.conditions]
    page.set_content(html(replace(results, rounds=results.rounds[::-1])))
    page.get_by_role("button", name="Condition").click()

    cells = page.locator("#rounds-table td:nth-child(2)").all_text_contents()
    assert list(dict.fromkeys(cells)) == order


def test_the_page_of_a_huge_study_is_small_and_says_where_the_rest_is(results):
    texts = [f"{number} " + "<long>" * 800 for number in range(1000)]
    survey = [Answers(f"q{number}", "Why?", False, 1000, texts=texts) for number in range(20)]
    page = html(replace(results, rounds=pd.concat([results.rounds] * 1000), survey=survey))

    assert len(page.encode()) + PICTURE_BYTES < 5_000_000
    assert "of the 162,000 dogs analysed. <code>tables/dogs.csv</code> has them all" in page
    assert "<code>tables/typed_answers.csv</code> has them all" in page


def test_a_figure_with_very_many_marks_goes_on_the_page_as_pixels():
    figure = new_figure(3, 2)
    figure.subplots().plot(range(3000), "o")

    url = data_url(figure, room=50_000)
    assert url.startswith("data:image/webp")
    assert len(url) < 50_000


def test_with_very_many_conditions_only_the_figure_that_can_be_read_is_drawn():
    found = analyze(dogs_table(**{f"c{number}": [[9, None], [12, 8]] for number in range(21)}))

    assert [each.name for each in compose(found).figures] == ["outcomes"]
    assert "could not be read at this size" in html(found)
