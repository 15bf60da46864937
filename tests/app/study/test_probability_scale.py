"""Only a study whose participants see probabilities gets the scale for them, and a new hash."""

import json

import pytest

from app.study.loading import build_study
from app.study.schema import Study

SIGNALING = {"name": "a", "learner": {"kind": "action-signaling"}}


@pytest.mark.parametrize(
    ("condition", "is_changed"),
    [(SIGNALING, True), (SIGNALING | {"scanner": "hidden"}, False), ({"name": "q"}, False)],
)
def test_a_file_gets_the_scale_only_where_it_shows(condition, is_changed):
    study = build_study({"conditions": [condition]})
    assert ("probability_scale" in study.document) == is_changed
    assert Study.from_document(study.document).version == study.version


def test_a_study_stored_without_the_scale_is_the_file_that_asks_for_the_shared_one():
    stored = json.loads(build_study({}).document)
    del stored["probability_scale"]
    study = Study.from_document(json.dumps(stored))
    assert "probability_scale" not in study.scene(study.build("as"))
    assert study.version == build_study({"probability_scale": "shared"}).version
