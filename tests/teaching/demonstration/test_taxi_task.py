"""Taxi as a task: its cards against the real learners, and its marks against the scorer."""

from random import Random

import pytest

from teaching.demonstration.taxi import Scorer, Taxi, exact_lesson, play
from teaching.demonstration.taxi.curriculum import taxi_curriculum
from teaching.demonstration.taxi.domain import ACTIONS, predicates
from teaching.demonstration.taxi.learners import LEARNERS, examine
from teaching.demonstration.taxi.machines import benchmark, make_teacher
from teaching.demonstration.taxi.optimum import mark
from teaching.demonstration.taxi.questions import BY_ID
from teaching.demonstration.taxi.task import TEACHER_OF, TaxiTask
from teaching.errors import InputError
from teaching.tasks.play import begin, moments, resume, taught

EXACT = {"pickup": (27, 15), "pickup-dropoff": (31, 17), "movement": (21, 17), "all": (38, 22)}


def lesson_by(teacher, task, seed=0):
    return list(taught(begin(task, 0), make_teacher(teacher, task, Random(seed))))


@pytest.mark.parametrize("actions", EXACT)
def test_the_buttons_alone_give_a_lesson_of_the_exact_length(actions):
    for learner, steps in zip(TEACHER_OF, EXACT[actions], strict=True):
        task = TaxiTask(actions=actions, learner=learner)
        plays = lesson_by("optimal", task)
        assert set(plays[-1].answers) <= set(task.choices(plays[0].state))
        assert mark(task, [each.state for each in plays]) == (steps, [0] * steps, 0)
        assert benchmark(task)[1:3] == (1, steps)


@pytest.mark.parametrize("size", [3, 4, 6])
def test_whatever_answers_a_question_shows_the_same_and_nothing_is_left_over(size):
    whole = taxi_curriculum(Taxi(size))
    sure = [
        frozenset.intersection(*(shown for shown in whole.pairs_showing if each.evidence in shown))
        for each in BY_ID.values()
    ]
    assert frozenset().union(*sure) == whole.items


@pytest.mark.parametrize("learner", TEACHER_OF)
@pytest.mark.parametrize("seed", range(3))
def test_a_round_ends_on_the_very_step_that_teaches_the_real_learner(learner, seed):
    task = TaxiTask(size=3 + seed, actions="all", learner=learner, max_steps=1000)
    steps, kind = play(task.taxi, lesson_by("noisy", task, seed)[-1].answers), TEACHER_OF[learner]
    taxi = task.taxi
    assert examine(LEARNERS[kind], taxi, steps).passed
    assert not examine(LEARNERS[kind], taxi, steps[:-1]).passed


@pytest.mark.parametrize(("learner", "doubt"), [("literal", None), ("cooperative", False)])
def test_an_open_card_is_one_that_the_real_learner_doubts_or_gets_wrong(learner, doubt):
    task, taxi = TaxiTask(learner=learner), Taxi()
    real = LEARNERS[TEACHER_OF[learner]](predicates("pickup"))
    situations = {name: [] for name in task.curriculum.items}
    for shown, pairs in task.curriculum.pairs_showing.items():
        for name in shown:
            situations[name] += [taxi.facts(taxi.mdp.states[at], ACTIONS[a]) for at, a in pairs]
    plays = lesson_by("noisy", task, 1)
    for now, (before, action, after) in zip(plays[1:], play(taxi, plays[-1].answers), strict=True):
        if action.name == "pickup":
            real.observe(taxi.facts(before, action), before != after)
        for name in task.view(now.state)["mind"]["open"]:
            assert doubt in map(real.predict, situations[name])


def test_a_lesson_with_actions_that_have_no_button_is_marked_as_the_scorer_marks_it():
    task, scorer, rng = TaxiTask(), Scorer(Taxi(), "pickup"), Random(0)
    for _ in range(10):
        answers = ["pickup(L0,P)", *map(str, rng.choices(ACTIONS, [5] * 4 + [1] * 12, k=40))]
        marks = mark(task, [each.state for each in moments(begin(task, 0), answers)])
        verdict = scorer.score(answers).literal
        assert marks == (27, verdict.waste, len(verdict.completion))


def test_the_exact_lesson_for_every_action_can_be_given_though_it_drops_off_a_landmark():
    answers = [str(step.action) for step in exact_lesson(Taxi())]
    end = begin(TaxiTask(actions="all"), 0)
    for answer in answers:
        end = end.after(end.read(answer))
    assert (end.is_over, end.steps) == (True, 38)


def test_someone_who_only_does_the_job_teaches_the_cooperative_learner_alone():
    literal, cooperative = (lesson_by("driver", TaxiTask(learner=x))[-1] for x in TEACHER_OF)
    assert (cooperative.steps, cooperative.state.untaught) == (15, set())
    assert (literal.steps, literal.state.failures) == (100, 0)
    assert [BY_ID[name].works for name in literal.state.untaught] == [False] * 4


def test_a_hidden_scanner_tells_the_browser_nothing_of_the_robot():
    tasks = [TaxiTask(learner=learner, scanner="hidden") for learner in TEACHER_OF]
    ends = [resume(begin(task, 0), ["pickup(P,L0)"]) for task in tasks]
    assert [task.scene() for task in tasks] == [{"size": 5, "robot": None}] * 2
    seen = {"taxi": (2, 2), "passenger": "L0", "action": "pickup(P,L0)", "worked": False}
    assert [end.task.view(end.state) for end in ends] == [seen | {"mind": None}] * 2


def test_an_action_is_read_as_a_lesson_file_spells_it():
    start = begin(TaxiTask(), 0)
    spelled = ["North", "pickup", "Drop off(p, l1)"]
    assert list(map(start.read, spelled)) == ["up", "pickup(P,L0)", "dropoff(P,L1)"]


@pytest.mark.parametrize("value", ["", "fly", "up up", "pickup(P,P)", "up" * 50, 1, None, ["up"]])
def test_anything_else_is_refused(value):
    with pytest.raises(InputError, match=r"not an action|Cannot read"):
        begin(TaxiTask(), 0).read(value)
