"""A person with a browser and a socket, driven one action at a time."""

import json
from contextlib import contextmanager

import httpx
from websockets.sync.client import connect

from app.bots.forms import Page


class Visitor:
    """Fills in forms. `target` is a live server's address, or a Flask application."""

    def __init__(self, target):
        live = isinstance(target, str)
        self.client = httpx.Client(
            base_url=target if live else "http://pawlab.test",
            transport=None if live else httpx.WSGITransport(target),
            follow_redirects=True,
            verify=False,
            trust_env=False,
            timeout=60,
        )

    def open(self, link="/join"):
        self.response = self.client.get(link)
        return self

    def reload(self):
        return self.open(self.response.url)

    def submit(self, **fields):
        self.response = self.client.post(self.response.url, data=self.page.hidden | fields)
        return self

    def join(self, link="/join", **fields):
        return self.open(link).submit(decision="agree", **fields)

    def reach_task(self, link="/join"):
        """For a study without a quiz."""
        assert self.join(link).submit().kind == "task"
        return self

    @contextmanager
    def socket(self):
        with task_socket(str(self.client.base_url), {"token": self.token}) as socket:
            yield socket

    @property
    def page(self):
        return Page(self.response.text)

    @property
    def kind(self):
        return self.page.kind

    @property
    def token(self):
        return self.response.url.path.split("/")[2]


class TaskSocket:
    def __init__(self, websocket, auth):
        self.websocket = websocket
        self.state = self.refusal = None
        websocket.recv(60)
        websocket.send("40" + json.dumps(auth))
        while not (self.refusal or (frame := websocket.recv(60)).startswith("40")):
            if frame.startswith("42"):
                self.state = json.loads(frame[2:])[1]
            elif frame.startswith("44"):
                self.refusal = json.loads(frame[2:])

    def message(self, value):
        position = {key: self.state[key] for key in ("dog", "round", "step") if key in self.state}
        return position | {"value": value, "response_ms": 800}

    def send(self, message):
        event = "answer" if "round" in self.state else "feedback"
        self.websocket.send("421" + json.dumps([event, message]))

    def receive(self):
        while not (frame := self.websocket.recv(60)).startswith("431"):
            self.websocket.send("3")
        answer = json.loads(frame[3:])[0]
        if "error" not in answer:
            self.state = answer
        return answer

    def ask(self, message):
        self.send(message)
        return self.receive()

    def give(self, value):
        return self.ask(self.message(value))

    def finish(self, value=0.5):
        while not self.state["done"]:
            assert "error" not in self.give(value)


@contextmanager
def task_socket(base_url, auth):
    address = f"ws{base_url.removeprefix('http').rstrip('/')}/socket.io/?EIO=4&transport=websocket"
    with connect(address, proxy=None, open_timeout=60, close_timeout=0.1) as websocket:
        yield TaskSocket(websocket, auth)
