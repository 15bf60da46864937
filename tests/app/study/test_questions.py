import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.study.asking import lay_out, read_form, simulated_form
from app.study.loading import build_study
from app.study.proofs import blanks
from app.study.rendering import consent_form, pages
from app.study.schema import Study
from teaching.errors import InputError

PNG = b"\x89PNG\r\n\x1a\n"
ONE = {"conditions": [{"name": "all"}], "quiz": []}
EVERY_KIND = [
    {"id": "a", "options": {"z": "Last", "a": "First {{ dogs }}"}, "shuffle": True, "answer": "a"},
    {"id": "b", "kind": "several", "options": ["x", "y", "z"], "answer": ["z", "x"]},
    {"id": "c", "kind": "scale", "min": -3, "max": 3, "labels": ["Bad", "So-so", "Good"]},
    {"id": "d", "kind": "matrix", "rows": {"z": "Z", "a": "A"}, "shuffle": True},
    {"id": "e", "kind": "slider", "answer": 100},
    {"id": "f", "kind": "number"},
    {"id": "g", "kind": "text"},
]


def study_of(*questions, key="survey", **settings):
    return build_study(ONE | {key: [{"id": "q", "prompt": "?"} | q for q in questions]} | settings)


@pytest.fixture(scope="module")
def every_kind():
    return study_of(*EVERY_KIND)


def test_a_stored_study_keeps_the_order_of_its_options_and_rows(every_kind):
    stored = Study.from_document(every_kind.document)
    assert stored.document == every_kind.document
    asked = pages(stored, "all").survey
    assert (asked[0].values, asked[0].options) == (("z", "a"), ("Last", "First 3"))
    assert [question.id for question in asked[3:5]] == ["d_z", "d_a"]
    assert asked[2].points == {-3: "Bad", -2: "", -1: "", 0: "So-so", 1: "", 2: "", 3: "Good"}


@given(st.integers(0, 2**31 - 1))
def test_any_simulated_form_is_valid_and_passes_every_check(every_kind, seed):
    asked = pages(every_kind, "all").survey
    replies, errors = read_form(asked, seed, simulated_form(asked, random.Random(seed), "Hi"))
    assert (len(replies), errors) == (len(asked), {})
    assert [reply.correct for reply in replies if reply.correct is not None] == [True] * 3


def test_each_option_is_first_about_equally_often():
    asked = study_of({"options": list("abcd"), "shuffle": True}).survey
    firsts = [lay_out(asked, seed)[0].order[0] for seed in range(2000)]
    assert all(440 < firsts.count(option) < 560 for option in range(4))


def test_rewording_and_reordering_options_leaves_the_stored_answer_alone():
    english = study_of({"options": {"yes": "Yes", "no": "No"}}).survey[0]
    german = study_of({"options": {"no": "Nein", "yes": "Ja"}}).survey[0]
    assert english.read(["0"]) == german.read(["1"]) == "yes"


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ({"kind": "scale", "max": 4, "labels": ["a", "b", "c"]}, "do not spread evenly"),
        ({"kind": "scale", "max": 100}, 'kind = "slider"'),
        ({"kind": "matrix"}, "needs `rows`"),
        ({"kind": "text", "shuffle": True}, "takes no `shuffle`"),
        ({"kind": "text", "answer": "x"}, "takes no `answer`"),
        ({"kind": "scale", "answer": 6}, "from 1 to 5"),
        ({"options": {"a": "A", "b": "B"}, "answer": "A"}, "Use: a, b"),
        ({"kind": "several", "options": ["a|b", "c"]}, "stands between"),
        ({"kind": "text", "prompt": "{{ day if round == 3 else 1 }}"}, "'day' is undefined"),
    ],
)
def test_a_question_that_cannot_work_is_refused_with_the_fix(question, message):
    with pytest.raises(InputError, match=message):
        study_of(question, key="ratings")


def test_one_id_cannot_name_two_questions():
    with pytest.raises(InputError, match="'age' 2 times"):
        study_of({"id": "age", "kind": "number"}, key="intake")


def test_a_blank_in_a_rating_is_found():
    study = study_of({"kind": "scale", "labels": ["[[low]]", "high"]}, key="ratings")
    assert "low" in blanks(study)


@pytest.fixture
def with_picture(tmp_path):
    def build(source, content=PNG):
        (tmp_path / "my robot.png").write_bytes(content)
        (tmp_path / "consent.md").write_text(f"![A robot]({source})")
        return build_study(ONE | {"texts": {"consent": "consent.md"}}, tmp_path)

    return build


def test_a_picture_is_stored_and_hashed_with_the_study(with_picture):
    study = with_picture("<my robot.png>")
    assert study.version != with_picture("<my robot.png>", PNG + b"other").version
    assert f'src="/pictures/{study.version}/' in consent_form(Study.from_document(study.document))


@pytest.mark.parametrize(
    ("source", "content", "message"),
    [
        ("dog.png", PNG, r"^The picture dog.png is not in the study's folder.$"),
        ("../dog.png", PNG, "outside the study's folder"),
        ("https://example.org/dog.png", PNG, "on another site"),
        ("my%20robot.png", b"%PDF-1.7", "my robot.png is not PNG"),
        pytest.param("my%20robot.png", PNG * 250_001, "limit is 2,000,000", id="oversized"),
    ],
)
def test_a_picture_that_cannot_be_shown_is_named(with_picture, source, content, message):
    with pytest.raises(InputError, match=message):
        with_picture(source, content)
