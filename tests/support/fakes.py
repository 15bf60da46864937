"""A stand-in for a service, on loopback, that can be told to misbehave."""

import json
import re
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit
from xml.sax.saxutils import escape


@dataclass
class Fault:
    pattern: str
    times: int
    status: int | None
    """`None` closes the connection without a reply."""
    acts: bool
    """Whether the request takes effect all the same."""


class Fake:
    def __init__(self):
        self.requests = []
        self.faults = []
        self.on_request = self.on_reply = lambda line: None
        self.lock = threading.Lock()
        fake = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            wbufsize = -1

            def serve(self):
                fake._serve(self)

            do_GET = do_POST = do_PATCH = serve  # noqa: N815

            def log_message(self, *_):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 128

            def handle_error(self, request, client_address):
                """A client that a test has killed is no fault of the fake's."""

        self.server = Server(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"

    def fail(self, pattern, status, *, times=1, acts=False):
        """Spoil the next requests whose "METHOD /path" matches."""
        self.faults.append(Fault(pattern, times, status, acts))

    def count(self, pattern):
        return sum(bool(re.search(pattern, line)) for line in self.requests)

    def go_down(self):
        self.server.shutdown()
        self.server.server_close()

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.go_down()

    def _serve(self, handler):
        address = urlsplit(handler.path)
        line = f"{handler.command} {address.path}"
        body = handler.rfile.read(int(handler.headers.get("Content-Length", 0)))
        self.on_request(line)
        with self.lock:
            self.requests.append(line)
            fault = next((f for f in self.faults if f.times and re.search(f.pattern, line)), None)
            if fault is None or fault.acts:
                given = json.loads(body) if body else dict(parse_qsl(address.query))
                status, text = self.answer(line, given, handler.headers)
            if fault:
                fault.times -= 1
                status, text = fault.status, self.error_text(fault.status)
        self.on_reply(line)
        if status is None:
            handler.close_connection = True
            return
        handler.send_response(status)
        handler.send_header("Content-Length", str(len(text.encode())))
        handler.end_headers()
        handler.wfile.write(text.encode())

    def error_text(self, status):
        return "<html>Something went wrong</html>"


class FakeSona(Fake):
    TOKEN = "5ec4e7c4ed17704e9"
    ANSWER = (
        '<WebstudyCreditResponse xmlns="http://schemas.datacontract.org/2004/07/emsdotnet">'
        '<WebstudyCreditResult xmlns:a="urn:a" xmlns:b="urn:b" '
        'xmlns:i="http://www.w3.org/2001/XMLSchema-instance">{}'
        "</WebstudyCreditResult></WebstudyCreditResponse>"
    )

    def __init__(self):
        super().__init__()
        self.signed_up = []
        self.credited = []

    @property
    def environment(self):
        query = f"experiment_id=123&credit_token={self.TOKEN}&survey_code=XXXX"
        return {"SONA_CREDIT_URL": f"{self.url}/services/SonaAPI.svc/WebstudyCredit?{query}"}

    def sign_up(self):
        self.signed_up.append(str(73_501 + len(self.signed_up)))
        return self.signed_up[-1]

    def answer(self, line, given, headers):
        code = given.get("survey_code")
        if line != "GET /services/SonaAPI.svc/WebstudyCredit":
            return 404, self.error_text(404)
        if (given.get("experiment_id"), given.get("credit_token")) != ("123", self.TOKEN):
            return self._refuse("Invalid experiment_id or credit_token.")
        if code not in self.signed_up:
            return self._refuse(f"Invalid survey_code. ## {code}")
        if code in self.credited:
            return self._refuse("You have already received credit for this study.")
        self.credited.append(code)
        granted = "<a:Result><a:credit_status>G</a:credit_status></a:Result>"
        return 200, self.ANSWER.format(f'<a:Errors i:nil="true"/>{granted}')

    def _refuse(self, reason):
        errors = f"<a:Errors><b:string>{escape(reason)}</b:string></a:Errors>"
        return 200, self.ANSWER.format(f'{errors}<a:Result i:nil="true"/>')
