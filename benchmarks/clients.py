"""Simulated participants light enough that the server, and not they, is the limit."""

import html
import re
import struct
from http.client import HTTPConnection
from urllib.parse import urlencode

import orjson
from gevent import socket

TIMEOUT_SECONDS = 120


class Browser:
    """One kept-alive HTTP connection to loopback."""

    def __init__(self, port):
        self.connection = HTTPConnection("127.0.0.1", port)
        self.connection.sock = connect(port)
        self.path = "/"

    def visit(self, path, form=None, headers=None):
        """Follow redirects to a page, and return its bytes."""
        sent = {"Content-Type": "application/x-www-form-urlencoded"} | (headers or {})
        body = form if isinstance(form, bytes | None) else urlencode(form).encode()
        self.connection.request("GET" if form is None else "POST", path, body, sent)
        response = self.connection.getresponse()
        content = response.read()
        if target := response.getheader("Location"):
            return self.visit(re.sub("^http://[^/]+", "", target), headers=headers)
        if response.status != 200:
            raise RuntimeError(f"{path} answered {response.status}: {content[:300]}")
        self.path = path
        return content

    def close(self):
        self.connection.close()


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
    def __init__(self, port, token):
        self.websocket = WebSocket(port, "/socket.io/?EIO=4&transport=websocket")
        self.websocket.receive()
        self.websocket.send(b"40" + orjson.dumps({"token": token}))
        self.state = self._receive(b"42")[1]

    def answer(self, message):
        self.websocket.send(b"421" + orjson.dumps(["feedback", message]))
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
