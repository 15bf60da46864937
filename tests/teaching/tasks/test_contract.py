"""One contract, over every kind of task that a template has."""

from dataclasses import dataclass
from random import Random, random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.study.loading import load_study
from app.study.templates import TEMPLATES, write_template
from teaching.errors import InputError
from teaching.tasks import Column, Nouns, Summary, Task
from teaching.tasks.contract import ContractError, check_task
from teaching.tasks.kinds import ACTION, BUILT_IN, Condition, Kind
from teaching.tasks.machines import machines_of
from teaching.tasks.play import begin, spell, taught, unspell
from teaching.tasks.simulated import SimulatedPerson


@pytest.fixture(scope="module")
def studies(tmp_path_factory):
    folder = tmp_path_factory.mktemp("templates")
    return {name: load_study(write_template(name, folder / name)[0]) for name in TEMPLATES}


def test_every_built_in_kind_has_a_template(studies):
    assert {study.kind.id for study in studies.values()} == {*BUILT_IN, "own-v1"}


@pytest.mark.parametrize("template", TEMPLATES)
def test_the_task_keeps_the_contract(studies, template):
    study = studies[template]
    for key in dict.fromkeys([study.task_keys[0], study.task_keys[-1]]):
        checks = list(check_task(study.kind, study.condition(*key), study.build(*key)))
        assert checks
        assert not any(checks)


@pytest.mark.parametrize("template", TEMPLATES)
def test_every_simulated_teacher_gives_answers_that_a_browser_could(studies, template):
    study = studies[template]
    round = study.schedule(study.cells[0].name)[-1]
    for name in machines_of(study.kind).TEACHERS:
        teacher = SimulatedPerson(study, name, Random(1)).teacher(round)
        *moments, end = taught(begin(study.build(round.condition), 7, round.number), teacher)
        assert list(map(lambda play, answer: play.read(answer), moments, end.answers)) == [
            *end.answers
        ]
        assert end.steps <= end.task.max_steps


@dataclass(frozen=True)
class Counting(Task):
    def start(self, seed, round):
        return [0]

    def choices(self, state):
        return [1, 2]

    def step(self, state, answer):
        return [state[0] + answer]

    def is_over(self, state):
        return state[0] >= 70

    def cells(self, before, answer, after):
        return {"total": after[0]}

    def summary(self, state, answers):
        return Summary(True)

    def view(self, state):
        return {"total": state[0]}


class Plain(Condition):
    def build(self, code=None):
        return Counting()


def check(task, column=Column("total", "whole", "The sum.")):  # noqa: B008
    kind = Kind("counting-v1", "Count", Nouns(), Plain, (ACTION, column))
    return list(check_task(kind, Plain(name="all"), task))


def changing(self, state, answer):
    state[0] += answer
    return state


@pytest.mark.parametrize(
    ("method", "faulty", "fault"),
    [
        ("step", changing, "changed the state"),
        ("view", lambda self, state: {"noise": random()}, "two different rounds"),
        ("view", lambda self, state: {"seen": {1}}, "only finite numbers"),
        ("view", lambda self, state: {"x": float("nan") if state[0] > 60 else 0}, "finite"),
        ("view", lambda self, state: {"step": 1}, "sets itself"),
        ("view", lambda self, state: {"steps": []}, "sets itself"),
        ("choices", lambda self, state: iter([1]), "not a list"),
        ("best", lambda self, state: 3, r"best\(\) gave 3, which read\(\) refuses"),
        ("read", lambda self, state, value: value + 1, "could not be replayed"),
        ("view", lambda self, state: [1], "not a dict"),
        ("cells", lambda self, *_: {"total": -1}, "'whole', with low=0"),
        ("cells", lambda self, *_: {}, "None for 'total'.*blank=True"),
        ("cells", lambda self, *_: {"total": 1, "extra": 2}, "no such column"),
        ("choices", lambda self, state: [1] if state[0] < 5 else [], "no answer at step 6"),
        ("is_over", lambda self, state: True, "before its first answer"),
        ("summary", lambda self, *_: True, "not a Summary"),
        ("summary", lambda self, *_: Summary(1), "True or False"),
        ("summary", lambda self, *_: Summary(True, float("inf")), "the score inf"),
    ],
)
def test_the_contract_names_each_fault(method, faulty, fault):
    assert check(Counting())
    with pytest.raises(ContractError, match=fault):
        check(type("Faulty", (Counting,), {method: faulty})())


def test_a_column_may_not_take_a_name_that_the_data_has():
    with pytest.raises(ContractError, match="already has a column 'steps'"):
        check(Counting(), Column("steps", "whole", "Taken."))


def test_a_round_that_would_never_end_stops_at_the_limit():
    endless = type("Endless", (Counting,), {"is_over": lambda self, state: False})()
    *_, end = taught(begin(endless, 0), lambda play: 1)
    assert end.steps == endless.max_steps
    with pytest.raises(InputError, match="over"):
        end.after(1)


def test_true_is_not_the_answer_one():
    with pytest.raises(InputError):
        begin(Counting(), 0).read(True)


words = st.text('atrue3["é ,') | st.sampled_from(["true", "null", "3", "[1]", "up"])
answers = st.none() | st.booleans() | st.integers(-(2**53), 2**53) | words


@given(answers | st.lists(answers))
def test_any_answer_comes_back_from_its_cell(answer):
    assert repr(unspell(spell(answer))) == repr(answer)
