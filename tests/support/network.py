"""A bad network: a loopback proxy that cuts connections, or stands in the way of websockets."""

import asyncio
import random
import ssl
import threading
from collections import Counter
from contextlib import suppress
from urllib.parse import urlsplit

CUTS = ("before", "during", "after")
"""The server never gets the message; gets it as the line drops; or answers it, unheard."""


class BadNetwork:
    """Plain HTTP in front of `target`. `websockets` is "allowed", "stripped" or "swallowed"."""

    def __init__(self, target, *, cut_rate=0.0, websockets="allowed", seed=0):
        self.cut_rate, self.websockets = cut_rate, websockets
        self.planned = []
        """Cuts for the next websocket messages of a feedback's size."""
        self.done = Counter()
        self._target = urlsplit(target)
        self._rng = random.Random(seed)
        self._tls = ssl.create_default_context() if self._target.scheme == "https" else None

    def __enter__(self):
        listening = threading.Event()
        self._thread = threading.Thread(target=asyncio.run, args=(self._serve(listening),))
        self._thread.start()
        listening.wait()
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()

    async def _serve(self, listening):
        self._loop, self._stop = asyncio.get_running_loop(), asyncio.Event()
        server = await asyncio.start_server(self._relay, "127.0.0.1", 0)
        self.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        self.link = f"{self.url}/join"
        listening.set()
        await self._stop.wait()
        server.close()

    async def _relay(self, from_client, to_client):
        with suppress(OSError, asyncio.CancelledError):
            from_server, to_server = await asyncio.open_connection(
                "127.0.0.1", self._target.port, ssl=self._tls
            )
            deaf = asyncio.Event()
            pumps = [
                asyncio.create_task(self._send(from_client, to_server, deaf)),
                asyncio.create_task(self._answer(from_server, to_client, deaf)),
            ]
            try:
                await asyncio.wait(pumps, return_when=asyncio.FIRST_COMPLETED)
            finally:
                for pump in pumps:
                    pump.cancel()
                to_server.close()
                await asyncio.gather(*pumps, return_exceptions=True)
        to_client.close()

    async def _send(self, source, sink, deaf):
        kind = "page"
        while data := await source.read(65536):
            is_handshake = b"Upgrade: websocket\r\n" in data
            if is_handshake and self.websockets != "allowed":
                self.done[self.websockets] += 1
                if self.websockets == "swallowed":
                    continue
                data = data.replace(b"Upgrade: websocket\r\n", b"")
            elif is_handshake:
                kind = "socket"
            cut = None if is_handshake else self._choose_cut(kind, data)
            self.done[kind, cut] += 1
            if cut == "after":
                deaf.set()
            if cut != "before":
                sink.write(data)
            if cut in ("before", "during"):
                return

    async def _answer(self, source, sink, deaf):
        while (data := await source.read(65536)) and not deaf.is_set():
            sink.write(data)

    def _choose_cut(self, kind, data):
        # A client's frames are masked, but only feedback is this long.
        if self.planned and kind == "socket" and len(data) > 60:
            return self.planned.pop(0)
        return self._rng.choice(CUTS) if self._rng.random() < self.cut_rate else None
