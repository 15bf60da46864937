"""The few Socket.IO frames that the task needs, over a bare websocket.

A full client costs more for each message than the server does, and would be the limit of any
load that it was used to apply.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import orjson
from websockets.asyncio.client import ClientConnection, connect

from teaching.errors import InputError

PING, PONG, CONNECT, EVENT, ACK, REFUSED = "2", "3", "40", "42", "43", "44"


class TaskWire:
    def __init__(self, websocket: ClientConnection, event: str) -> None:
        self._websocket, self._event = websocket, event
        self._sent = 0

    async def join(self, token: str, teacher: str) -> dict[str, Any]:
        """Identify a participant, and return the state that the server greets them with."""
        await self._receive("0")
        auth = {"token": token, "teacher": teacher}
        await self._websocket.send(CONNECT + orjson.dumps(auth).decode())
        state: dict[str, Any] = (await self._receive(EVENT))[1]
        return state

    async def answer(self, message: object) -> dict[str, Any]:
        self._sent += 1
        payload = orjson.dumps([self._event, message]).decode()
        await self._websocket.send(f"{EVENT}{self._sent}{payload}")
        answer: dict[str, Any] = (await self._receive(f"{ACK}{self._sent}"))[0]
        return answer

    async def _receive(self, prefix: str) -> Any:
        while not (frame := str(await self._websocket.recv())).startswith(prefix):
            if frame == PING:
                await self._websocket.send(PONG)
            elif frame.startswith(REFUSED):
                refusal = orjson.loads(frame.removeprefix(REFUSED))
                passing = refusal.get("data", {}).get("retry")
                raise (ConnectionError if passing else InputError)(refusal["message"])
        return orjson.loads(frame.removeprefix(prefix))


@asynccontextmanager
async def open_wire(base_url: str, event: str) -> AsyncIterator[TaskWire]:
    address = f"ws{base_url.removeprefix('http')}/socket.io/?EIO=4&transport=websocket"
    async with connect(address, compression=None, proxy=None, ping_interval=None) as websocket:
        yield TaskWire(websocket, event)
