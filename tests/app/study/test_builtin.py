"""The built-in texts tell the truth about each condition, and the templates are complete."""

import re
from itertools import product

import pytest

from app.study.faults import models_in
from app.study.loading import build_study, load_study
from app.study.rendering import consent_form, pages
from app.study.schema import Study
from app.study.templates import BUILT_IN, write_template
from teaching.errors import InputError


def read(**settings):
    """All that one condition's participants read before the task, and its quiz by name."""
    study = build_study(settings | {"conditions": [{"name": "only"}]})
    shown = pages(study, "only")
    questions = [f"{each.prompt} {each.options}" for each in (*shown.quiz, *shown.survey)]
    text = " ".join(" ".join([shown.instructions, *questions]).split())
    return text, {question.id: question for question in shown.quiz}


@pytest.mark.parametrize(
    ("scanner", "control"), list(product(["live", "after", "hidden"], ["slider", "buttons"]))
)
def test_the_texts_mention_only_the_display_that_the_person_gets(scanner, control):
    text, quiz = read(scanner=scanner, control=control)
    assert ("scanner" in text) == ("Action Plan" in text) == (scanner != "hidden")
    assert ("The scanner is live" in text) == ("scanner_live" in quiz) == (scanner == "live")
    assert ("<strong>only after" in text) == ("scanner_after" in quiz) == (scanner == "after")
    assert ("slider" in text) == ("slider" in quiz) == (control == "slider")
    assert ("buttons" in quiz) == (control == "buttons")


@pytest.mark.parametrize(
    ("word", "with_it", "without_it"),
    [
        ("squirrel", {}, {"epsilon": 0}),
        ("slips", {"garden": {"slip": 0.1}}, {}),
        ("up or down", {"garden": {"drawing": "> H\nS^ ."}}, {}),
        ("flower bed", {"garden": {"drawing": "* S> H"}}, {}),
        ("any way will do", {"garden": {"drawing": ". S> H"}}, {}),
        ("prefers to go left", {"garden": {"drawing": "H S< <"}}, {}),
        ("prefers to go right", {}, {"garden": {"drawing": "> H\nS^ ."}}),
        ("25 steps", {"max_steps": 25}, {}),
        ("40", {}, {"max_steps": 25}),
        ("bonus of $0.25", {"bonus": {"per_dog": 0.25}}, {}),
    ],
)
def test_the_texts_follow_the_garden_and_the_rules(word, with_it, without_it):
    assert word in read(**with_it)[0]
    assert word not in read(**without_it)[0]


def test_nothing_before_the_debrief_tells_the_papers_learners_apart():
    study = load_study()
    first, *others = (pages(study, condition.name) for condition in study.conditions)
    assert others == [first] * 4


def test_the_consent_form_states_the_reward_or_leaves_a_blank_for_it():
    assert "$3.00" in consent_form(build_study({"pay": {"reward": 3}}))
    assert "<mark>[What participants are paid" in consent_form(load_study())


def test_the_dog_template_is_the_empty_study_spelled_out():
    assert load_study(BUILT_IN / "templates/dog").version == load_study().version


def keys(model):
    """Those of a model and of the tables in it, less an own task's."""
    for name, field in model.model_fields.items():
        yield field.alias or name
        for inner in models_in(field.annotation) if name != "task" else ():
            yield from keys(inner)


def test_the_dog_template_shows_every_key():
    text = "".join(
        (BUILT_IN / name).read_text()
        for name in ("templates/dog/study.toml", "feedback/questions.toml")
    )
    # `pawlab init` adds [texts] itself, and a file sets none of the others.
    unwritten = {"texts", "consent", "instructions", "debrief", "format", "code"}
    unwritten |= {"between", "pictures", "option_ids", "row"}
    shown = set(re.findall(r"(\w+)(?: =|\])", text))
    assert set(keys(Study.for_task("feedback"))) - unwritten - shown == set()


def test_the_dogs_copied_instructions_are_refused_for_settings_that_they_do_not_describe(tmp_path):
    file = write_template("dog", tmp_path)[0]
    file.write_text("days = { count = 2, steps = 3 }\n" + file.read_text())
    with pytest.raises(InputError, match="--template days"):
        load_study(file)
