"""One simulated participant, from the consent form to the last page."""

import asyncio
import random
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import httpx
import orjson
from websockets.exceptions import WebSocketException

from app.bots.forms import Page
from app.bots.wire import open_wire
from app.study.asking import Form, field_of, simulated_form
from app.study.schema import Study
from teaching.errors import InputError
from teaching.tasks.design import Design
from teaching.tasks.play import Play, begin, turn_view
from teaching.tasks.simulated import OwnTeacher, SimulatedPerson

PATIENCE_SECONDS = 60
"""How long a bot keeps trying a server that has gone away."""
CHECKED_STEPS = 2
"""How many steps of each round a bot compares with its own, to catch a wrong study file."""
WRONG_STUDY = "The server runs another study than the bots were given. Name its file with --study."


class Place(NamedTuple):
    """What a bot must know to play along. The server tells it only to one that is not real."""

    seed: int
    cell: str
    order: str | None
    design: str | None = None
    """The server's own, as JSON. Without it, the bot goes by the study that it was given."""


@dataclass
class Bot:
    study: Study
    teacher: str | OwnTeacher
    rng: random.Random
    pause: float = 0
    """Roughly how many seconds it thinks before each answer."""
    look_up: Callable[[str], Place] | None = None
    """From a token, for a bot that the server takes for a real participant."""

    token: str | None = None
    finished: bool = False
    acknowledged: dict[tuple[int, int], Any] = field(default_factory=dict)
    """The answers that the server confirmed, by round and step."""
    last_page: str = ""

    def __post_init__(self) -> None:
        self.person = SimulatedPerson(self.study, self.teacher, self.rng)

    async def take_part(self, client: httpx.AsyncClient, link: str) -> None:
        response, trainer = await _request(client, "GET", link), _Trainer(self)
        while (page := Page(response.text)).kind != "end":
            if page.kind != "consent":
                self.token = response.url.path.rpartition("/")[2]
            if page.kind == "task":
                await self._train(trainer, response.url)
                response = await _request(client, "GET", response.url)
                continue
            await self._think()
            form = {**page.hidden, **self._fill_in(page)}
            response = await _request(client, "POST", response.url, form)
            if page.fields and Page(response.text).position == page.position:
                raise InputError(WRONG_STUDY)
        self.last_page = response.text
        self.finished = self.token is not None and response.is_success
        if response.status_code in (400, 404):
            raise InputError(f"The server refused {link}. Use the test link that it printed.")

    def _fill_in(self, page: Page) -> Form:
        if page.kind == "consent":
            return {"decision": ["agree"], "device": ["desktop"]}
        listed = getattr(self.study, page.kind) if page.fields else ()
        asked = [question for question in listed if field_of(question) in page.fields]
        if page.kind == "quiz":
            return {field_of(q): [str(q.values.index(q.answer))] for q in asked}
        typed = f"A simulated participant (teacher: {self.person.name})."
        return simulated_form(asked, self.rng, typed)

    async def _train(self, trainer: "_Trainer", url: httpx.URL) -> None:
        steps, deadline = -1, 0.0
        while True:
            try:
                return await trainer.play(str(url.join("..")).rstrip("/"))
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
    """Plays a twin of each round for the teacher to read, through any lost connection."""

    def __init__(self, bot: Bot) -> None:
        self._bot, self._keys = bot, bot.study.kind.keys
        self._play: Play | None = None
        self._unacknowledged: dict[str, Any] | None = None

    async def play(self, base_url: str) -> None:
        bot, token = self._bot, self._bot.token or ""
        async with open_wire(base_url, self._keys.event) as wire:
            state = await wire.join(token, teacher=bot.person.name)
            place = Place(**state.pop("test")) if "test" in state else self._look_up(token)
            while self._unacknowledged or not (state["done"] or state.get("pause")):
                message = self._unacknowledged or await self._answer(state, place)
                self._unacknowledged = message
                state = await wire.answer(message)
                if "error" in state:
                    raise (ConnectionError if state["retry"] else InputError)(state["error"])
                bot.acknowledged[message[self._keys.round], message["step"]] = message["value"]
                self._unacknowledged = None

    def _look_up(self, token: str) -> Place:
        if self._bot.look_up is None:
            raise InputError("The server takes this bot for a person. Use its test link.")
        return self._bot.look_up(token)

    async def _answer(self, state: dict[str, Any], place: Place) -> dict[str, Any]:
        study, key = _design(place.design) if place.design else self._bot.study, self._keys.round
        if study.kind is not self._bot.study.kind:
            raise InputError(WRONG_STUDY)
        self._bot.person = self._bot.person.in_design(study)
        try:
            round = study.schedule(place.cell, place.order)[state[key] - 1]
        except LookupError:
            raise InputError(WRONG_STUDY) from None
        play = self._play
        if play is None or play.round != round.number:
            play = begin(study.build(round.condition, round.practice), place.seed, round.number)
        is_early = play.steps < CHECKED_STEPS
        if play.is_over or (is_early and not _is_part_of(turn_view(play, key), state)):
            raise InputError(WRONG_STUDY)
        started = time.monotonic()
        await self._bot._think()
        value = self._bot.person.teacher(round)(play)
        self._play = play.after(value)
        took = int(1000 * (time.monotonic() - started))
        return {key: round.number, "step": state["step"], "value": value, "response_ms": took}


@lru_cache(maxsize=8)
def _design(document: str) -> Design:
    return Design.within(orjson.loads(document))


def _is_part_of(ours: dict[str, Any], theirs: dict[str, Any]) -> bool:
    return all(theirs.get(key) == value for key, value in orjson.loads(orjson.dumps(ours)).items())


async def _request(
    client: httpx.AsyncClient, method: str, url: httpx.URL | str, form: Form | None = None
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
