"""One simulated participant, from the consent form to the last page."""

import asyncio
import random
import time
from dataclasses import dataclass, field
from typing import Any

import httpx
from websockets.exceptions import WebSocketException

from app.bots.forms import Page
from app.bots.wire import open_wire
from app.study.questions import SurveyQuestion
from app.study.rendering import pages
from app.study.schema import Study
from teaching.errors import InputError
from teaching.feedback.garden import HOME, Move
from teaching.feedback.teachers import make_teacher
from teaching.feedback.training import DogTask, Feedback

PATIENCE_SECONDS = 60
"""How long a bot keeps trying a server that has gone away."""
WRONG_STUDY = "The server runs another study than the bots were given. Name its file with --study."


@dataclass
class Bot:
    study: Study
    teacher: str
    rng: random.Random
    pause: float = 0
    """Roughly how many seconds it thinks before each answer."""

    token: str | None = None
    finished: bool = False
    acknowledged: dict[tuple[int, int], Feedback] = field(default_factory=dict)
    """The feedback that the server confirmed, by dog and step."""
    last_page: str = ""

    async def take_part(self, client: httpx.AsyncClient, link: str) -> None:
        response = await _request(client, "GET", link)
        while (page := Page(response.text)).kind != "end":
            if page.kind != "consent":
                self.token = response.url.path.rpartition("/")[2]
            condition = self._condition(page)
            if page.kind == "task":
                await self._train(response.url, self.study.tasks[condition])
                response = await _request(client, "GET", response.url)
                continue
            await self._think()
            form = page.hidden | self._fill_in(page, condition)
            response = await _request(client, "POST", response.url, form)
            if page.kind in ("quiz", "survey") and Page(response.text).kind == page.kind:
                raise InputError(WRONG_STUDY)
        self.last_page = response.text
        self.finished = self.token is not None and response.is_success
        if response.status_code in (400, 404):
            raise InputError(f"The server refused {link}. Use the test link that it printed.")

    def _condition(self, page: Page) -> str:
        """Only a test is told its condition. Any other bot takes itself to be in the first."""
        name = page.test_condition or self.study.conditions[0].name
        if name not in self.study.tasks:
            raise InputError(WRONG_STUDY)
        return name

    def _fill_in(self, page: Page, condition: str) -> dict[str, str]:
        asked = pages(self.study, condition)
        if page.kind == "quiz":
            return {f"q_{q.id}": str(q.options.index(q.answer)) for q in asked.quiz}
        if page.kind == "survey":
            return {f"q_{question.id}": self._opinion(question) for question in asked.survey}
        return {"decision": "agree", "device": "desktop"} if page.kind == "consent" else {}

    def _opinion(self, question: SurveyQuestion) -> str:
        if question.kind == "choice":
            return str(self.rng.randrange(len(question.options)))
        if question.kind == "number":
            return str(self.rng.randint(question.min, question.max))
        return f"A simulated participant (teacher: {self.teacher})."

    async def _train(self, url: httpx.URL, task: DogTask) -> None:
        trainer = _Trainer(self, task)
        steps, deadline = -1, 0.0
        while True:
            try:
                return await trainer.play(str(url.join("/")).rstrip("/"))
            except (OSError, WebSocketException) as error:
                if len(self.acknowledged) > steps:
                    steps, deadline = len(self.acknowledged), time.monotonic() + PATIENCE_SECONDS
                if time.monotonic() > deadline:
                    raise InputError(f"The server stopped answering: {error}") from error
                await asyncio.sleep(random.uniform(0.1, 0.5))

    async def _think(self) -> None:
        if self.pause:
            await asyncio.sleep(self.pause * self.rng.uniform(0.5, 1.5))


class _Trainer:
    """Keeps a twin of the dog's mind for the teacher to read, through any lost connection."""

    def __init__(self, bot: Bot, task: DogTask) -> None:
        self._bot, self._task = bot, task
        self._teacher = make_teacher(bot.teacher, task, bot.rng)
        self._mind: Any = None
        self._unacknowledged: dict[str, Any] | None = None

    async def play(self, base_url: str) -> None:
        async with open_wire(base_url) as wire:
            state = await wire.join(self._bot.token or "")
            while self._unacknowledged or not state["done"]:
                message = self._unacknowledged = self._unacknowledged or await self._answer(state)
                state = await wire.feedback(message)
                if "error" in state:
                    raise (ConnectionError if state["retry"] else InputError)(state["error"])
                self._bot.acknowledged[message["dog"], message["step"]] = message["value"]
                self._unacknowledged = None

    async def _answer(self, state: dict[str, Any]) -> dict[str, Any]:
        garden, learner = self._task.garden, self._task.learner
        if len(garden.tiles) <= max(state["tile"], state["next_tile"]):
            raise InputError(WRONG_STUDY)
        if state["step"] == 1:
            self._mind = learner.newborn(garden)
        landed = HOME if state["went_home"] else state["next_tile"]
        action = garden.actions.index(state["action"])
        move = Move(state["tile"], action, landed, state["squirrel"], state["slipped"])
        started = time.monotonic()
        await self._bot._think()
        value = self._teacher(self._mind, move)
        self._mind = learner.learn(self._mind, move, value or 0.0)
        took = round(1000 * (time.monotonic() - started))
        return {"dog": state["dog"], "step": state["step"], "value": value, "response_ms": took}


async def _request(
    client: httpx.AsyncClient, method: str, url: httpx.URL | str, form: dict[str, str] | None = None
) -> httpx.Response:
    """Keep trying, as a person would reload: every form is safe to send again."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            response = await client.request(method, url, data=form, follow_redirects=True)
            if response.status_code not in (429, 502, 503, 504):
                return response
            trouble = f"status {response.status_code}"
        except httpx.TransportError as error:
            trouble = repr(error)
        if time.monotonic() > deadline:
            raise InputError(f"The server stopped answering: {trouble}")
        await asyncio.sleep(random.uniform(0.1, 0.5))
