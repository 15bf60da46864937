"""Small inputs for the analysis, and the report as its reader sees it."""

import json
import re
from pathlib import Path

import pandas as pd
from markupsafe import Markup

from analysis.report.contents import compose
from analysis.report.page import Pictures, render_page

REFERENCE = Path(__file__).parents[1] / "analysis" / "models" / "reference"
Q0 = {"name": "q0", "learner": {"kind": "q-learning", "gamma": 0}}
AS = {"name": "as", "learner": {"kind": "action-signaling"}}


def dogs_table(**conditions):
    """`a=[[12, None]]` is one person in `a`, who trained a dog in 12 steps and failed another."""
    return pd.DataFrame(
        {
            "participant": f"{condition}-{person}",
            "condition": condition,
            "dog": dog,
            "success": int(steps is not None),
            "steps": steps or 40,
        }
        for condition, people in conditions.items()
        for person, dogs in enumerate(people)
        for dog, steps in enumerate(dogs, 1)
    )


def page_text(results):
    """The page's words, without drawing its figures. No missing value may show as a number."""
    json.dumps(results.to_json(), allow_nan=False)
    contents = compose(results)
    html = render_page(results, contents, {x.name: Pictures("", "") for x in contents.figures})
    body = html[html.index("<body>") : html.rindex("<script>")]
    text = " ".join(Markup(re.sub("<(td|th|dd|li)", r" <\1", body)).striptags().split())
    assert not re.search(r"\b(nan|NaN|inf|None|NA)\b", text)
    return text
