import io
import re

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.dataset.text import protect, restore

awkward = st.text(st.sampled_from(list("=+-@';\t\r\n \"a1.")) | st.characters(), max_size=12)


@given(awkward)
def test_any_text_reads_back_unchanged(text):
    assert restore(protect(text)) == text


@given(awkward)
def test_no_separator_leaves_a_formula_at_the_start_of_a_cell(text):
    for cell in re.split(r"[;\t\r\n]", protect(text)):
        assert not cell.lstrip(' "').startswith(("=", "+", "-", "@")) or re.fullmatch(r"-\d+", cell)


@pytest.mark.parametrize(
    "text", ["=1+1", "007", "3/4", "18-24", "1e5", "50%", "TRUE", "March 3", "#N/A", "5 pm", " x"]
)
def test_what_a_spreadsheet_would_convert_is_marked_as_text(text):
    assert protect(text) == "'" + text


@pytest.mark.parametrize("text", ["34", "-3", "Woman", "It's fine; mostly", "30 to 39", "3 dogs"])
def test_ordinary_answers_are_left_alone(text):
    assert protect(text) == text


@pytest.mark.parametrize("text", ["None", "none", "N/A", "n/a", "NA", "null", "nan", "-nan"])
def test_an_answer_that_looks_like_no_answer_survives_pandas(text):
    cell = pd.read_csv(io.StringIO(f"answer\n{protect(text)}"))["answer"][0]

    assert restore(cell) == text
