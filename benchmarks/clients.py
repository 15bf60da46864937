"""Simulated participants light enough that the server, and not they, is the limit."""

import html
import re
import struct
from urllib.parse import urlencode

import orjson
from gevent import socket

TIMEOUT_SECONDS = 120


class Browser:
    """One kept-alive HTTP connection to loopback. `http.client` would cost as much as a page."""

    def __init__(self, port):
        self.socket = connect(port)
        self.stream = self.socket.makefile("rb")
        self.host = f"127.0.0.1:{port}"
        self.path = "/"

    def visit(self, path, form=None, *, compressed=False):
        """Follow redirects to a page, and return its bytes."""
        body = form if isinstance(form, bytes) else urlencode(form or {}).encode()
        self.socket.sendall(
            f"{'POST' if form else 'GET'} {path} HTTP/1.1\r\nHost: {self.host}\r\n"
            f"Accept-Encoding: {'br, gzip' if compressed else 'identity'}\r\n"
            "Content-Type: application/x-www-form-urlencoded\r\n"
            f"Content-Length: {len(body)}\r\n\r\n".encode()
            + body
        )
        status, *lines = iter(lambda: self.stream.readline().decode().strip(), "")
        headers = {name.lower(): value for name, value in (x.split(": ", 1) for x in lines)}
        content = self.stream.read(int(headers.get("content-length", 0)))
        if "transfer-encoding" in headers:
            # Only oTree's redirects are chunked, and they are empty.
            self.stream.read(len("0\r\n\r\n"))
        if target := headers.get("location"):
            return self.visit(target.removeprefix(f"http://{self.host}"), compressed=compressed)
        if " 200 " not in status:
            raise RuntimeError(f"{path} answered {status}: {content[:300]}")
        self.path = path
        return content

    def close(self):
        self.stream.close()
        self.socket.close()


class WebSocket:
    """Text frames only. The mask is all zeros, which spares the client the masking."""

    def __init__(self, port, path):
        self.socket = connect(port)
        self.socket.sendall(
            f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nUpgrade: websocket\r\n"
            "Connection: Upgrade\r\nSec-WebSocket-Key: MDEyMzQ1Njc4OWFiY2RlZg==\r\n"
            "Sec-WebSocket-Version: 13\r\n\r\n".encode()
        )
        self.stream = self.socket.makefile("rb")
        if b" 101 " not in (status := self.stream.readline()):
            raise RuntimeError(f"The websocket was refused: {status}")
        while self.stream.readline().strip():
            pass

    def send(self, payload, opcode=1):
        self.socket.sendall(struct.pack("!BBI", 0x80 | opcode, 0x80 | len(payload), 0) + payload)

    def receive(self):
        kind, length = self.stream.read(2)
        payload = self.stream.read(int.from_bytes(self.stream.read(2)) if length == 126 else length)
        if kind == 0x89:
            self.send(payload, opcode=10)
            return self.receive()
        return payload

    def close(self):
        self.stream.close()
        self.socket.close()


class PawlabPlayer:
    def __init__(self, port, token, event="feedback"):
        self.event = event
        self.websocket = WebSocket(port, "/socket.io/?EIO=4&transport=websocket")
        self.websocket.receive()
        self.websocket.send(b"40" + orjson.dumps({"token": token}))
        self.state = self._receive(b"42")[1]

    def answer(self, message):
        self.websocket.send(b"421" + orjson.dumps([self.event, message]))
        self.state = self._receive(b"431")[0]

    def _receive(self, prefix):
        while not (frame := self.websocket.receive()).startswith(prefix):
            if frame == b"2":
                self.websocket.send(b"3")
        return orjson.loads(frame[len(prefix) :])


class OtreePlayer:
    def __init__(self, port, page):
        path = re.search(r'id="otree-live" data-socket-url="([^"]+)"', page.decode())[1]
        self.websocket = WebSocket(port, html.unescape(path))
        self.answer({})

    def answer(self, message):
        self.websocket.send(orjson.dumps(message))
        self.state = orjson.loads(self.websocket.receive())["live_method_payload"]


def connect(port):
    connection = socket.create_connection(("127.0.0.1", port), TIMEOUT_SECONDS)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connection


def consent_form(page):
    hidden = re.findall(r'name="(nonce|consent_version)" value="([^"]+)"', page.decode())
    return dict(hidden) | {"decision": "agree", "device": "desktop"}
