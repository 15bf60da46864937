import pytest

from app.study.loading import load_study
from app.study.proofs import blanks
from app.study.rendering import consent_form, pages
from app.study.schema import Study
from teaching.errors import InputError
from teaching.feedback.learners import ActionSignaling, QLearner


@pytest.fixture
def load(tmp_path):
    def load(text, **files):
        for name, content in files.items():
            (tmp_path / f"{name}.md").write_text(content)
        (tmp_path / "study.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_study(tmp_path / "study.toml")

    return load


def test_an_empty_file_is_the_papers_study(load):
    study = load("")
    assert (study.rounds, study.participants, study.version) == (3, None, load_study().version)
    assert {name: study.build(name).learner for name in study.levels} == {
        "q0": QLearner(0.9, 0),
        "q0.1": QLearner(0.9, 0.1),
        "q0.45": QLearner(0.9, 0.45),
        "q0.9": QLearner(0.9, 0.9),
        "as": ActionSignaling(1),
    }
    assert {(task.epsilon, task.max_steps) for task in map(study.build, study.levels)} == {
        (0.1, 40)
    }


def test_conditions_inherit_the_studys_settings_and_may_override_them(load):
    study = load('epsilon = 0.2\nconditions = [{name = "a"}, {name = "b", epsilon = 0}]')
    assert [task.epsilon for task in map(study.build, study.levels)] == [0.2, 0]


def test_the_version_follows_the_content_and_not_the_layout(load):
    plain = load("dogs = 2\nmax_steps = 30").version
    assert load("\ufeff# A comment\r\nmax_steps=30\r\n\r\ndogs = 2\r\n").version == plain
    assert load("dogs = 2\nmax_steps = 31").version != plain
    with_text = '[texts]\ndebrief = "debrief.md"'
    assert load(with_text, debrief="Thanks").version != load(with_text, debrief="Thanks!").version


def test_a_stored_study_comes_back_the_same(load):
    study = load('garden = {drawing = "> v .\\nS^ > H", slip = 0.1}')
    assert Study.from_document(study.document).document == study.document


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("max_step = 3", "`max_step`: unknown key. Did you mean `max_steps`?"),
        ("Dogs = 3", "Did you mean `dogs`?"),
        ("dogs = 101", "`dogs`: should be less than or equal to 100, not 101."),
        ("dogs = true", "`dogs`"),
        ("max_steps = 0", "`max_steps`: should be greater than or equal to 1, not 0."),
        ("epsilon = nan", "`epsilon`"),
        ('recruiter = "turk"', "'mturk'"),
        ("dogs = ", "not valid TOML: Invalid value"),
        ("quiz = 3", "`quiz`: should be a list, not 3."),
        ("conditions = []", "`conditions`"),
        ("[[conditions]]\nweight = 2", "`conditions[1].name`: this key is required"),
        ('conditions = [{name = "a"}, {name = "A"}]', "`conditions` has 'a' 2 times"),
        ('conditions = [{name = "a", learner = {gamma = 0}}]', "set its `kind`"),
        (
            'conditions = [{name = "a", learner = {kind = "q-learning", gama = 0}}]',
            "`conditions[1].learner.gama`: unknown key. Did you mean `gamma`?",
        ),
        ('[garden]\ndrawing = "> # S> H"', "tile 0 (row 1, column 1) cannot be reached"),
        ('[assignment]\nmethod = "blocks"', "need a `seed`"),
        ("[arrows]\ndogs = 2", "`arrows.dogs`: unknown key. It belongs above the first [table]"),
        ('[texts]\nconsent = "missing.md"', "missing.md does not exist"),
        ('[texts]\nconsnet = "x.md"', "Did you mean `consent`?"),
        (
            'quiz = [{id = "a", prompt = "?", options = ["x", "y"], answer = "z"}]',
            "`quiz[1]`: The answer 'z' must be exactly one of the `options`.",
        ),
        (
            'survey = [{id = "a", prompt = "{{ dog }}?", kind = "text"}]',
            "In question a: 'dog' is undefined",
        ),
        pytest.param("a = " + "[" * 5000, "nested too deeply", id="nested"),
        pytest.param("#" * 1_000_001, "1,000,000 bytes", id="oversized"),
        ('name = "Café"'.encode("latin-1"), "not UTF-8"),
    ],
)
def test_a_faulty_file_names_the_key_and_the_fix(load, text, message):
    with pytest.raises(InputError) as caught:
        load(text)
    assert message in str(caught.value)
    assert "\n" not in str(caught.value)


def test_texts_stay_text_and_blanks_are_found(load):
    text = "<script>alert(1)</script> [[your lab]] ![A squirrel](figure:squirrel)"
    study = load('contact = "a@lab.example"\n[texts]\nconsent = "consent.md"', consent=text)
    html = consent_form(study)
    assert "<script>" not in html
    assert "<mark>[your lab]</mark>" in html
    assert 'data-figure="squirrel"' in html
    assert blanks(study) == ["your lab"]


def test_a_blank_counts_only_where_a_participant_would_see_it(load):
    study = load(
        """contact = "a@lab.example"
        survey = [{id = "a", prompt = "[[a question]]", kind = "text"}]
        texts = {consent = "consent.md"}""",
        consent="{% if dogs == 1 %}[[unseen]]{% endif %}",
    )
    assert blanks(study) == ["a question"]


def test_a_question_is_asked_only_in_the_conditions_where_it_is_true(load):
    study = load("""
        conditions = [{name = "seen"}, {name = "unseen", scanner = "hidden", max_steps = 9}]
        survey = [
            {id = "scan", prompt = "Useful?", kind = "text", when = "scanner != 'hidden'"},
            {id = "time", prompt = "Were {{ max_steps }} enough?", kind = "text"},
        ]
    """)
    assert [q.prompt for q in pages(study, "seen").survey] == ["Useful?", "Were 40 enough?"]
    assert [q.prompt for q in pages(study, "unseen").survey] == ["Were 9 enough?"]


FACTOR = "[[factors]]\nname = '{}'\nlevels = {{ on = {{}}, off = {{ scanner = 'hidden' }} }}\n"
ASKED = "[[ratings]]\nid = '{}'\nkind = 'scale'\nprompt = 'Easy?'\nwhen = \"{}\"\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FACTOR.format("Sight"), "only lower-case letters"),
        (FACTOR.format("scanner") + ASKED.format("ease", "scanner == 'on'"), "another name"),
        (ASKED.format("success", "true"), "already has a column `success`"),
        ("[practice]\ndog = 1", "Did you mean `dogs`"),
        (
            "[[conditions]]\nname = 'a'\nlearner = { kind = 'action-signaling', alpha = 1 }",
            'does not go with kind = "action-signaling"',
        ),
    ],
)
def test_a_design_that_would_mislead_is_refused_with_the_fix(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_a_factor_may_share_the_name_of_a_fact_while_no_text_confuses_them(load):
    study = load(FACTOR.format("scanner") + ASKED.format("ease", "scanner == 'hidden'"))
    assert list(study.levels) == ["on", "off"]
