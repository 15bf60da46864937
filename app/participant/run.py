"""A participant's run through their rounds. The log is the state, and a `Run` only caches it."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from app.lab import Lab
from app.storage import logs, people, steps
from app.storage.logs import Log, Response
from app.storage.people import Participant, Stage
from app.storage.steps import Finished, Step, TaskEnd
from app.study import pauses
from app.study.own_code.client import served_task
from app.study.rendering import pages
from app.study.schema import Study
from teaching.errors import InputError
from teaching.tasks.design import Round
from teaching.tasks.play import Outcome, Play, begin, is_idle, outcome, resume, taught, trial_cells
from teaching.tasks.simulated import SimulatedPerson


class Route(NamedTuple):
    """What stays the same through a run."""

    person: Participant
    study: Study
    schedule: tuple[Round, ...]
    log: Log

    def begin(self, number: int) -> Play:
        round = self.schedule[number - 1]
        task = served_task(self.study, round.condition, round.practice)
        return begin(task, self.person.seed, number)

    def replay(self, number: int, given: Sequence[Response]) -> Play:
        play = self.begin(number)
        for response in given:
            play = play.after(play.read(response.answer))
        return play


class Run(NamedTuple):
    route: Route
    finished: tuple[Outcome, ...]
    play: Play | None
    """The round in progress, or `None` when there is nothing more to do."""
    response_ms: tuple[int, ...] = ()
    """Of its steps so far."""
    is_paused: bool = False
    """A page comes before the next step."""

    def awaits(self, round: int, step: int) -> bool:
        play = None if self.is_paused else self.play
        return play is not None and round == play.round and step == len(play.answers) + 1

    def steps_taken(self, round: int) -> int:
        if round <= len(self.finished):
            return self.finished[round - 1].steps
        return len(self.response_ms) if round == len(self.finished) + 1 else 0


def route_of(person: Participant, study: Study) -> Route:
    schedule = study.schedule(person.condition, person.block_order)
    return Route(person, study, schedule, logs.log_of(study.kind))


def start_run(person: Participant, study: Study) -> Run:
    route = route_of(person, study)
    return Run(route, (), route.begin(1))


def load_run(lab: Lab, token: str) -> Run:
    with lab.database.read() as connection:
        person = people.find(connection, "token", token)
        if person is None:
            raise InputError("This token belongs to no participant. Open the study's link again.")
        if person.stage in (Stage.INSTRUCTIONS, Stage.QUIZ):
            raise InputError(f"The task starts after the {person.stage}. Reload the page.")
        study = lab.study_version(person.study_version, connection)
        finished = steps.finished_rounds(connection, person.id)
        given = logs.responses(connection, study.kind, person.id, len(finished) + 1)
    route, times = route_of(person, study), tuple(each.milliseconds for each in given)
    playing = person.stage == Stage.TASK and not person.has_left
    play = route.replay(len(finished) + 1, given) if playing else None
    return Run(route, finished, play, times, playing and person.pauses is not None)


def load_round(lab: Lab, route: Route, number: int) -> Play:
    with lab.database.read() as connection:
        given = logs.responses(connection, route.study.kind, route.person.id, number)
    return route.replay(number, given)


def take_step(run: Run, response: Response) -> tuple[Step, Run, Play]:
    """The step to commit, the run once it is committed, and the round as the answer left it."""
    route, finished, before, times, _ = run
    if before is None:
        raise InputError("Nothing awaits an answer.")
    person, study, schedule, log = route
    play, times = before.after(response.answer), (*times, response.milliseconds)
    cells = trial_cells(before, play)
    trial = log.row(person.id, play.round, len(times), response.milliseconds, cells)
    if not play.is_over:
        due = pauses.dump(pauses.after_step(study, schedule, play, None)) if study.ratings else None
        return Step(log, trial, None, None, due), Run(route, finished, play, times, bool(due)), play
    finished += (outcome(play, times),)
    round = schedule[play.round - 1]
    condition = None if round.condition == person.condition else round.condition
    ended = Finished(finished[-1], condition, round.practice)
    due = pauses.dump(pauses.after_step(study, schedule, play, finished[-1].success))
    if play.round < len(schedule):
        onward = Run(route, finished, route.begin(play.round + 1), (), bool(due))
        return Step(log, trial, ended, None, due), onward, play
    end = _end_task(route, finished, bool(due))
    return Step(log, trial, ended, end, due), Run(route, finished, None), play


def _end_task(route: Route, finished: tuple[Outcome, ...], is_paused: bool) -> TaskEnd:
    counted = finished[route.study.practice_rounds :]
    idle = is_idle(sum(each.idle_steps for each in counted), sum(each.steps for each in counted))
    survey = pages(route.study, route.schedule[0].condition).survey
    return TaskEnd(Stage.SURVEY if survey or is_paused else Stage.COMPLETE, idle)


def simulated_steps(
    run: Run, person: SimulatedPerson, response_ms: Callable[[], int]
) -> Iterator[Step]:
    """The rest of a run as a simulated teacher takes it, with no socket."""
    while run.play:
        round = run.route.schedule[run.play.round - 1]
        task = run.route.study.build(round.condition, round.practice)
        twin = resume(begin(task, run.route.person.seed, round.number), run.play.answers)
        for moment in islice(taught(twin, person.teacher(round)), 1, None):
            step, run, _ = take_step(run, Response(moment.answers[-1], response_ms()))
            yield step
