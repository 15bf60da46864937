"""A participant's run through their dogs. The log is the state, and a `Run` only caches it."""

from typing import NamedTuple

import orjson

from app.lab import Lab
from app.storage import people, steps
from app.storage.people import Participant, Stage
from app.storage.steps import Response, Step, TaskEnd, Trial
from app.study.rendering import pages
from app.study.schema import Study
from teaching.errors import InputError
from teaching.feedback.exclusion import is_idle
from teaching.feedback.outcome import Outcome, outcome
from teaching.feedback.settings import ScannerMode
from teaching.feedback.training import Dog, new_dog, replay


class Run(NamedTuple):
    person: Participant
    study: Study
    scanner: ScannerMode
    finished: tuple[Outcome, ...]
    dog: Dog | None
    """The dog in training, or `None` when there is nothing more to do."""
    responses: tuple[Response, ...]
    """What that dog has been told so far."""

    def awaits(self, dog: int, step: int) -> bool:
        return self.dog is not None and (dog, step) == (self.dog.number, self.dog.steps + 1)

    def steps_taken(self, dog: int) -> int:
        if dog <= len(self.finished):
            return self.finished[dog - 1].steps
        return len(self.responses) if dog == len(self.finished) + 1 else 0


def start_run(person: Participant, study: Study) -> Run:
    dog = new_dog(study.tasks[person.condition], person.seed)
    return Run(person, study, study.condition(person.condition).scanner, (), dog, ())


def load_run(lab: Lab, token: str) -> Run:
    with lab.database.read() as connection:
        person = people.find(connection, "token", token)
        if person is None:
            raise InputError("This token belongs to no participant. Open the study's link again.")
        if person.stage in (Stage.INSTRUCTIONS, Stage.QUIZ):
            raise InputError(f"The task starts after the {person.stage}. Reload the page.")
        finished = steps.finished_dogs(connection, person.id)
        responses = steps.responses(connection, person.id, len(finished) + 1)
    study = lab.study_version(person.study_version)
    training = person.stage == Stage.TASK and not person.has_left
    dog = _replay(person, study, len(finished) + 1, responses) if training else None
    return Run(person, study, study.condition(person.condition).scanner, finished, dog, responses)


def load_dog(lab: Lab, run: Run, number: int) -> Dog:
    with lab.database.read() as connection:
        responses = steps.responses(connection, run.person.id, number)
    return _replay(run.person, run.study, number, responses)


def take_step(run: Run, response: Response) -> tuple[Step, Run, Dog]:
    """The step to commit, the run once it is committed, and the dog that learned from it."""
    person, study, scanner, finished, before, responses = run
    if before is None or before.move is None:
        raise InputError("No move awaits feedback.")
    move, garden = before.move, before.task.garden
    dog = before.respond(response.feedback)
    responses += (response,)
    trial = Trial(
        participant_id=person.id,
        dog=dog.number,
        step=dog.steps,
        tile=move.tile,
        action=garden.actions[move.action],
        next_tile=garden.standing(move.landed),
        went_home=move.went_home,
        squirrel=move.squirrel,
        slipped=move.slipped,
        feedback=response.feedback or 0.0,
        do_nothing=response.feedback is None,
        response_ms=response.milliseconds,
        q_values=orjson.dumps(dog.shown(move.tile)).decode(),
    )
    if dog.move:
        return Step(trial), Run(person, study, scanner, finished, dog, responses), dog
    feedbacks, times = zip(*responses, strict=True)
    finished += (outcome(dog, feedbacks, times),)
    if dog.number < study.dogs:
        end, following = None, new_dog(dog.task, person.seed, dog.number + 1)
    else:
        end, following = _end_task(person, study, finished), None
    return Step(trial, finished[-1], end), Run(person, study, scanner, finished, following, ()), dog


def _replay(person: Participant, study: Study, number: int, given: tuple[Response, ...]) -> Dog:
    feedbacks = (response.feedback for response in given)
    return replay(study.tasks[person.condition], person.seed, number, feedbacks)


def _end_task(person: Participant, study: Study, dogs: tuple[Outcome, ...]) -> TaskEnd:
    idle = is_idle(sum(dog.do_nothing_steps for dog in dogs), sum(dog.steps for dog in dogs))
    return TaskEnd(Stage.SURVEY if pages(study, person.condition).survey else Stage.COMPLETE, idle)
