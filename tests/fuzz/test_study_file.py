"""Whatever a study file holds, it is explained in a message, or it can be served."""

import json
import math
import tomllib
from datetime import date

from hypothesis import given, settings
from hypothesis import strategies as st

from app.participant.views import scene
from app.study.loading import load_study
from app.study.schema import Study
from app.study.templates import BUILT_IN
from teaching.errors import InputError
from teaching.tasks.play import begin
from tests.support.fuzzing import NUMBERS, TEXT

SAMPLE = """
name = "A study"
dogs = 2
arrows = { scale = "log", full = 10, knee = 0.05 }
assignment = { method = "blocks", seed = 1, idle_minutes = 5 }
texts = { debrief = "debrief.md" }
quiz = [{ id = "sky", prompt = "Sky?", options = ["Blue", "Red"], answer = "Blue", when = "true" }]
survey = [{ id = "age", prompt = "How old?", kind = "number", min = 18, max = 99 }]

[[conditions]]
name = "corridor"
weight = 2
epsilon = 0.1
learner = { kind = "q-learning", alpha = 0.9, gamma = 0.5 }
garden = { tiles = 4, start = 3, slip = 0.1 }

[[conditions]]
name = "signals"
control = "buttons"
learner = { kind = "action-signaling", kappa = 1 }
"""
WORDS = ["python", "blocks", "hidden", "prolific", "sona", "mturk", "text", "1/0", "x.y.z", "dogs["]
TEMPLATES = ["{{ 1/0 }}", "{{ dogs.x.y }}", "{{ dogs + '' }}", "{% include 'a' %}", "{{ [][1] }}"]

values = st.recursive(
    st.booleans() | NUMBERS | TEXT | st.sampled_from(WORDS + TEMPLATES) | st.just(date(2021, 1, 1)),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXT, inner, max_size=2),
    max_leaves=3,
)


def places(node, path=()):
    children = node.items() if isinstance(node, dict) else enumerate(node)
    for key, child in children:
        yield (*path, key)
        if isinstance(child, dict | list):
            yield from places(child, (*path, key))


PLACES = [
    *places(tomllib.loads(SAMPLE)),
    *((field.alias or name,) for name, field in Study.for_task("feedback").model_fields.items()),
    ("conditions", 0, "learner", "file"),
    ("conditions", 0, "garden", "drawing"),
]


def as_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{as_toml(k)} = {as_toml(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(as_toml, value)) + "]"
    if isinstance(value, date) or (isinstance(value, float) and not math.isfinite(value)):
        return str(value)
    return json.dumps(value, ensure_ascii=False)


def assert_explained_or_servable(folder, content):
    (folder / "study.toml").write_bytes(content)
    try:
        study = load_study(folder)
    except InputError as error:
        assert "study.toml" in str(error)  # noqa: PT017
        return False
    assert Study.from_document(study.document).version == study.version
    for condition in study.conditions:
        dog = begin(study.build(condition.name), seed=1).after(1.0)
        shown = [scene(study, condition.name), dog.task.view(dog.state)]
        json.dumps(shown, allow_nan=False)
    return True


def test_any_value_under_any_key(tmp_path):
    (tmp_path / "debrief.md").write_text("Thank you.")
    assert assert_explained_or_servable(tmp_path, SAMPLE.encode())

    @settings(max_examples=500)
    @given(st.sampled_from(PLACES), values)
    def load(place, value):
        node = document = tomllib.loads(SAMPLE)
        for key in place[:-1]:
            node = node[key]
        node[place[-1]] = value
        lines = (f"{key} = {as_toml(setting)}\n" for key, setting in document.items())
        assert_explained_or_servable(tmp_path, "".join(lines).encode())

    load()


def test_any_slip_of_the_keyboard_in_the_file_or_a_text(tmp_path):
    originals = [SAMPLE.encode(), (BUILT_IN / "feedback/instructions.md").read_bytes()]

    @settings(max_examples=120)
    @given(
        st.integers(0, 1),
        st.floats(0, 1),
        st.integers(0, 5),
        st.binary(max_size=3) | (TEXT | st.sampled_from(TEMPLATES)).map(str.encode),
    )
    def load(which, where, deleted, typed):
        files = list(originals)
        at = int(where * len(files[which]))
        files[which] = files[which][:at] + typed + files[which][at + deleted :]
        (tmp_path / "debrief.md").write_bytes(files[1])
        assert_explained_or_servable(tmp_path, files[0])

    load()


def test_any_drawing_of_a_garden(tmp_path):
    cells = st.sampled_from([".", ".", "#", "*", ">", "<", "^", "v", "S", "H", "S>", "?", "", "\n"])
    served = []

    @settings(max_examples=100)
    @given(st.dictionaries(st.integers(0, 8), cells, max_size=3))
    def load(redrawn):
        marks = dict(enumerate(["S", ".", ".", "H", "\n", ".", "*", ".", "#"])) | redrawn
        drawing = json.dumps(" ".join(marks.values()))
        content = f"quiz = []\nsurvey = []\nconditions = [{{name='a'}}]\ngarden.drawing = {drawing}"
        served.append(assert_explained_or_servable(tmp_path, content.encode()))

    load()
    assert set(served) == {True, False}
