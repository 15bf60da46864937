"""The task's socket events: a state on connecting, and the next state for each feedback."""

import logging
from typing import Any

from socketio import Server
from socketio.exceptions import ConnectionRefusedError
from sqlalchemy.exc import SQLAlchemyError

from app.lab import Lab
from app.participant.run import Run, load_dog, load_run, take_step
from app.participant.views import View, move_view, outcome_view
from app.sockets.server import take_seat
from app.storage.steps import Response, StepWriter
from teaching.errors import InputError

LONGEST_RESPONSE_MS = 2**31 - 1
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
        server.on("feedback", self.feedback)
        server.on("disconnect", self.disconnect)

    def connect(self, socket: str, environ: dict[str, Any], auth: object = None) -> None:
        token = auth.get("token") if isinstance(auth, dict) else None
        try:
            if not isinstance(token, str):
                raise InputError('Connect with auth={"token": ...}, the last part of your link.')
            run = load_run(self._lab, token)
        except InputError as error:
            raise ConnectionRefusedError(str(error), {"retry": False}) from error
        except SQLAlchemyError as error:
            log.error("Cannot load a run: %s", error)
            raise ConnectionRefusedError(UNAVAILABLE, {"retry": True}) from error
        take_seat(self._server, socket, run.person.id)
        self._runs[socket] = run
        self._server.emit("state", move_view(run.dog, run.scanner), to=socket, ignore_queue=True)

    def disconnect(self, socket: str, reason: str) -> None:
        self._runs.pop(socket, None)

    def feedback(self, socket: str, message: object = None, *extra: object) -> View:
        try:
            return self._answer(socket, message)
        except InputError as error:
            return {"error": str(error), "retry": False}
        except SQLAlchemyError as error:
            log.error("Cannot save a step: %s", error)
            return {"error": UNAVAILABLE, "retry": True}

    def _answer(self, socket: str, message: object) -> View:
        run = self._runs[socket]
        number, step, response = _read_message(run, message)
        if not run.awaits(number, step):
            # Another tab, perhaps on another instance, may have moved the log on.
            run = self._reload(socket, run)
            if not run.awaits(number, step):
                return self._answer_repeat(run, number, step)
        to_save, onward, dog = take_step(run, response)
        if not self._writer.save(to_save):
            return self._answer_repeat(self._reload(socket, run), number, step)
        self._remember(socket, onward)
        state = move_view(onward.dog, run.scanner)
        if dog.move is None:
            state["outcome"] = outcome_view(dog, run.scanner)
        return state

    def _answer_repeat(self, run: Run, number: int, step: int) -> View:
        """A step that is already in the log changes nothing, and gets the current state."""
        if step > run.steps_taken(number) and not run.person.has_left:
            due = f"dog {run.dog.number}, step {run.dog.steps + 1}" if run.dog else "nothing"
            raise InputError(f"Dog {number}, step {step} is out of order: {due} awaits feedback.")
        state = move_view(run.dog, run.scanner)
        if number <= len(run.finished) and step == run.steps_taken(number):
            state["outcome"] = outcome_view(load_dog(self._lab, run, number), run.scanner)
        return state

    def _reload(self, socket: str, run: Run) -> Run:
        return self._remember(socket, load_run(self._lab, run.person.token))

    def _remember(self, socket: str, run: Run) -> Run:
        # The socket may have closed while the database was busy.
        if socket in self._runs:
            self._runs[socket] = run
        return run


def _read_message(run: Run, message: object) -> tuple[int, int, Response]:
    if not isinstance(message, dict) or message.keys() != {"dog", "step", "value", "response_ms"}:
        raise InputError("Feedback is an object with exactly: dog, step, value, response_ms.")
    dog, step, took = message["dog"], message["step"], message["response_ms"]
    if type(dog) is not int or type(step) is not int or dog < 1 or step < 1:
        raise InputError("`dog` and `step` are whole numbers from 1.")
    if type(took) not in (int, float) or not 0 <= took <= LONGEST_RESPONSE_MS:
        raise InputError(f"`response_ms` is a number from 0 to {LONGEST_RESPONSE_MS}.")
    feedback = run.study.tasks[run.person.condition].read_feedback(message["value"])
    return dog, step, Response(feedback, round(took))
