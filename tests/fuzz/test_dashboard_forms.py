"""Whatever a signed-in researcher sends to the dashboard: no server error."""

import re
from urllib.parse import quote

from hypothesis import given, settings
from hypothesis import strategies as st

from app.config import Config
from app.resources import ROOT
from tests.support.dashboard import Researcher
from tests.support.datasets import play
from tests.support.faults import verified_trials
from tests.support.fuzzing import NUMBERS, TEXT

TEMPLATES = "".join(file.read_text() for file in sorted(ROOT.glob("templates/admin/**/*.html")))
FIELDS = sorted({*re.findall(r'name="(\w+)"', TEMPLATES), "page", "sort", "wave"} - {"csrf_token"})
CHOICES = sorted(set(re.findall(r'value="([\w-]+)"', TEMPLATES)))
# The first ends the session, and the others start a process each time.
LEFT_OUT = ("sign-out", "download", "replay")


def test_any_form_or_query_on_any_page(make_app, postgres, tmp_path):
    # The stricter of the two databases: it refuses a NUL, and a number too large for its column.
    config = Config(tmp_path, postgres.new_database())
    app = make_app(config, dogs=1, max_steps=2, bonus={"floor": 1})
    app.testing = True
    researcher, lab = Researcher(app), app.extensions["pawlab"]
    people = [play(lab.database, lab.study).pseudonym for _ in range(3)]
    routes = sorted(
        (rule.rule, "POST" in rule.methods)
        for rule in app.url_map.iter_rules()
        if rule.rule.startswith("/admin") and not any(word in rule.rule for word in LEFT_OUT)
    )
    values = st.sampled_from([*CHOICES, *people, "main", "q0"]) | NUMBERS.map(str) | TEXT

    @settings(max_examples=120)
    @given(
        st.sampled_from(routes),
        st.sampled_from(people) | values,
        values,
        st.dictionaries(st.sampled_from(FIELDS), values, max_size=4),
    )
    def send(route, part, everywhere, chosen):
        pattern, is_post = route
        path = "/".join(quote(part) if "<" in each else each for each in pattern.split("/"))
        fields = dict.fromkeys(FIELDS, everywhere) | chosen
        if is_post:
            answer = researcher.client.post(
                path, data=fields | {"csrf_token": researcher.csrf_token}
            )
        else:
            answer = researcher.client.get(path, query_string=fields)
        assert answer.status_code < 500
        assert "<script>alert" not in answer.text

    send()
    assert researcher.get("/admin/audit").request.path == "/admin/audit"
    verified_trials(config)
