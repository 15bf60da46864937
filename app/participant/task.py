"""The task's socket events: a state on connecting, and the next state for each answer."""

import logging
from functools import partial
from typing import Any

from socketio import Server
from socketio.exceptions import ConnectionRefusedError
from sqlalchemy.exc import SQLAlchemyError

from app.lab import Lab
from app.participant.run import Route, Run, load_round, load_run, take_step
from app.sockets.server import take_seat
from app.storage import people
from app.storage.logs import Response
from app.storage.steps import StepWriter
from app.study.own_code.client import OwnCodeError
from teaching.errors import InputError
from teaching.tasks.interface import View
from teaching.tasks.kinds import EVENTS
from teaching.tasks.play import Play, outcome_view, turn_view

LONGEST_RESPONSE_MS = 2**31 - 1
LONGEST_TEACHER = 200
UNAVAILABLE = "The server cannot reach its database just now. Nothing is lost: try again."

log = logging.getLogger(__name__)


class TaskSocket:
    """Handlers sit on the bare Socket.IO server: a request context would double a step's cost."""

    def __init__(self, lab: Lab, server: Server) -> None:
        self._lab = lab
        self._server = server
        self._writer = StepWriter(lab.database)
        self._runs: dict[str, Run] = {}
        server.on("connect", self.connect)
        server.on("disconnect", self.disconnect)
        for event in EVENTS:
            server.on(event, self.answer)

    def connect(self, socket: str, environ: dict[str, Any], auth: object = None) -> None:
        try:
            if not isinstance(auth, dict) or not isinstance(auth.get("token"), str):
                raise InputError('Connect with auth={"token": ...}, the last part of your link.')
            run = self._open(auth["token"])
            state = _state(run) | self._meet_bot(run.route, auth.get("teacher"))
        except InputError as error:
            raise ConnectionRefusedError(str(error), {"retry": False}) from error
        except SQLAlchemyError as error:
            log.error("Cannot load a run: %s", error)
            raise ConnectionRefusedError(UNAVAILABLE, {"retry": True}) from error
        take_seat(self._server, socket, run.route.person.id)
        self._runs[socket] = run
        self._server.emit("state", state, to=socket, ignore_queue=True)

    def disconnect(self, socket: str, reason: str) -> None:
        self._runs.pop(socket, None)

    def answer(self, socket: str, message: object = None, *extra: object) -> View:
        run = self._runs[socket]
        try:
            try:
                return self._answer(socket, run, message)
            except OwnCodeError as error:
                return _state(self._remember(socket, self._fail(run.route.person.token, error)))
        except InputError as error:
            return {"error": str(error), "retry": False}
        except SQLAlchemyError as error:
            log.error("Cannot save a step: %s", error)
            return {"error": UNAVAILABLE, "retry": True}

    def _open(self, token: str) -> Run:
        try:
            return load_run(self._lab, token)
        except OwnCodeError as error:
            return self._fail(token, error)

    def _meet_bot(self, route: Route, teacher: object) -> View:
        """A bot that is no real participant names its teacher, and gets what it needs to play."""
        person = route.person
        if not isinstance(teacher, str) or not (person.is_test or self._lab.simulated):
            return {}
        name = "".join(filter(str.isprintable, teacher[:LONGEST_TEACHER]))
        self._lab.database.write(partial(people.name_teacher, person_id=person.id, teacher=name))
        place = {"seed": person.seed, "cell": person.condition, "order": person.block_order}
        # A bot runs a researcher's code only from the study file that it was given.
        return {"test": place | {"design": None if route.study.code else route.study.design}}

    def _answer(self, socket: str, run: Run, message: object) -> View:
        number, step, value, took = _read_message(run.route.study.kind.keys.round, message)
        if not run.awaits(number, step):
            # Another tab, perhaps on another instance, may have moved the log on.
            run = self._reload(socket, run)
        if run.play is None or not run.awaits(number, step):
            return self._answer_repeat(run, number, step)
        to_save, onward, play = take_step(run, Response(run.play.read(value), took))
        # Worked out while the learner is still in the processor's cache, which is a tenth quicker.
        state = _state_after(onward, play) if play.is_over else _state(onward)
        if not self._writer.save(to_save):
            return self._answer_repeat(self._reload(socket, run), number, step)
        self._remember(socket, onward)
        return state

    def _answer_repeat(self, run: Run, number: int, step: int) -> View:
        """A step that is already in the log changes nothing, and gets the current state."""
        if step > run.steps_taken(number) and not (run.route.person.has_left or run.is_paused):
            key = run.route.study.kind.keys.round
            due = f"{key} {run.play.round}, step {run.play.steps + 1}" if run.play else "nothing"
            raise InputError(
                f"{key.capitalize()} {number}, step {step} is out of order: {due} awaits an answer."
            )
        is_last = number <= len(run.finished) and step == run.steps_taken(number)
        if is_last and not run.route.person.has_left:
            return _state_after(run, load_round(self._lab, run.route, number))
        return _state(run)

    def _fail(self, token: str, error: OwnCodeError) -> Run:
        """End this one person's task. Their last page leads on to their pay."""
        with self._lab.database.read() as connection:
            person = people.find(connection, "token", token)
        assert person
        log.error("The researcher's code failed for %s: %s", person.pseudonym, error)
        self._lab.database.write(
            partial(people.end_in_error, person_id=person.id, cause=str(error))
        )
        return load_run(self._lab, token)

    def _reload(self, socket: str, run: Run) -> Run:
        return self._remember(socket, load_run(self._lab, run.route.person.token))

    def _remember(self, socket: str, run: Run) -> Run:
        # The socket may have closed while the database was busy.
        if socket in self._runs:
            self._runs[socket] = run
        return run


def _state(run: Run) -> View:
    if run.play is None:
        return {"done": True}
    state = turn_view(run.play, run.route.study.kind.keys.round)
    return state | {"pause": True} if run.is_paused else state


def _state_after(run: Run, ended: Play) -> View:
    """The state, with the outcome of the round that has just ended."""
    _, study, schedule, _ = run.route
    state, success = _state(run), run.finished[ended.round - 1].success
    state["outcome"] = outcome_view(ended, success, study.kind.keys.round)
    if run.play and schedule[run.play.round - 1].block != schedule[ended.round - 1].block:
        # The next block has a scene of its own, which comes with the page.
        state["pause"] = True
    return state


def _read_message(round_key: str, message: object) -> tuple[int, int, object, int]:
    try:
        if not isinstance(message, dict) or len(message) != 4:
            raise KeyError
        number, step = message[round_key], message["step"]
        value, took = message["value"], message["response_ms"]
    except KeyError:
        raise InputError(
            f"An answer is an object with exactly: {round_key}, step, value, response_ms."
        ) from None
    if type(number) is not int or type(step) is not int or number < 1 or step < 1:
        raise InputError(f"`{round_key}` and `step` are whole numbers from 1.")
    if type(took) not in (int, float) or not 0 <= took <= LONGEST_RESPONSE_MS:
        raise InputError(f"`response_ms` is a number from 0 to {LONGEST_RESPONSE_MS}.")
    return number, step, value, round(took)
