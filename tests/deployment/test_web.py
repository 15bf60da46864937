"""Limits, proxies, static files and settings, through the application itself."""

import gzip
import json
import logging
import re
from hashlib import sha256
from io import BytesIO
from pathlib import Path

import brotli
import pytest
from flask import request
from limits import parse
from werkzeug.exceptions import NotFound
from werkzeug.test import Client

from app.config import Config
from app.resources import ROOT
from app.server.logs import JsonLines
from app.web.limits import JOINS_A_MINUTE, address_key
from app.web.responses import MAX_FORM_BYTES
from app.web.static import BUNDLES, StaticFiles
from teaching.errors import InputError

FORWARDED = {"X-Forwarded-For": "198.51.100.9, 203.0.113.7", "X-Forwarded-Proto": "https"}
TOKEN = "zFyVTkQwEhLmNbXcPdRsGjUa_-oIqYtH"


@pytest.mark.parametrize(("proxies", "believed"), [(0, "http 127.0.0.1"), (1, "https 203.0.113.7")])
def test_proxy_headers_are_believed_only_as_far_as_configured(
    proxies, believed, make_app, tmp_path
):
    app = make_app(Config(tmp_path, proxies=proxies))
    app.add_url_rule("/who", "who", lambda: f"{request.scheme} {request.remote_addr}")
    assert app.test_client().get("/who", headers=FORWARDED).text == believed


def test_one_address_may_join_thousands_of_times_a_minute_and_no_more(make_app):
    app = make_app()
    hall, elsewhere = {"REMOTE_ADDR": "203.0.113.7"}, {"REMOTE_ADDR": "203.0.113.8"}
    with app.test_request_context(environ_base=hall):
        rate = parse(f"{JOINS_A_MINUTE}/minute")
        app.extensions["limiter"].hit(rate, address_key(), "entry.join", cost=JOINS_A_MINUTE - 1)
    client = app.test_client()
    assert JOINS_A_MINUTE >= 3000
    assert client.get("/join", environ_base=hall).status_code == 200
    refusal = client.get("/join", environ_base=hall, headers=FORWARDED)
    assert refusal.status_code == 429
    assert "Reload in a minute" in refusal.text
    assert client.get("/join", environ_base=elsewhere).status_code == 200


def test_an_ipv6_network_counts_as_one_address(make_app):
    app = make_app()

    def key(address):
        with app.test_request_context(environ_base={"REMOTE_ADDR": address}):
            return address_key()

    assert key("2001:db8::1") == key("2001:db8::2") != key("2001:db8:0:1::1")
    assert key("203.0.113.7") == key("::ffff:203.0.113.7") != key("::ffff:203.0.113.8")


@pytest.mark.parametrize("chunked", [False, True], ids=["with a length", "in chunks"])
def test_a_form_past_the_limit_is_refused_and_not_cut_short(chunked, make_app):
    body = b"decision=decline&padding=" + b"x" * MAX_FORM_BYTES
    streamed = {"wsgi.input_terminated": True, "HTTP_TRANSFER_ENCODING": "chunked"}
    answer = (
        make_app()
        .test_client()
        .post(
            "/join",
            input_stream=BytesIO(body),
            content_type="application/x-www-form-urlencoded",
            environ_overrides=streamed if chunked else None,
        )
    )
    assert answer.status_code == 413
    assert "1,000,000 bytes" in answer.text


def test_static_files_are_compressed_and_cached_under_their_own_edition_only(make_app):
    client, name = make_app().test_client(), "participant/connection.js"
    folder = re.search(r"/static/[0-9a-f]{16}/", client.get("/join").text).group()
    source = (ROOT / "static" / name).read_bytes()
    for encoding, decode in {"br": brotli.decompress, "gzip": gzip.decompress, "": bytes}.items():
        answer = client.get(folder + name, headers={"Accept-Encoding": encoding})
        assert decode(answer.data) == source
        assert answer.mimetype.endswith("/javascript")
        assert answer.cache_control.immutable
        assert list(answer.vary) == ["Accept-Encoding"]
    unchanged = client.get(f"/static/{name}", headers={"If-None-Match": answer.headers["ETag"]})
    assert unchanged.status_code == 304
    of_another_release = client.get(f"/static/{'0' * 16}/{name}")
    assert of_another_release.headers["Cache-Control"] == "no-cache"
    assert client.get(f"{folder}../pyproject.toml").status_code == 404


def serve_folder(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return Client(StaticFiles(NotFound(), folder))


@pytest.mark.parametrize(("part", "served"), [("as built", "bundle"), ("edited", "source")])
def test_a_bundle_is_served_only_while_its_sources_are_unedited(part, served, tmp_path):
    built = {"page.js": "source", "part.js": "as built"}
    hashes = {name: sha256(text.encode()).hexdigest() for name, text in built.items()}
    bundles = json.dumps({"page.js": {"code": "bundle", "sources": hashes}})
    client = serve_folder(tmp_path, built | {"part.js": part, BUNDLES: bundles})
    assert client.get("/static/page.js").text == served


def test_the_styles_of_any_kind_of_task_come_as_one_sheet(tmp_path):
    sheets = {"tasks/new/b.css": "b{}", "tasks/new/a.css": "a{}", "tasks/other/c.css": "c{}"}
    assert serve_folder(tmp_path, sheets).get("/static/tasks/new/all.css").text == "a{}b{}"


@pytest.mark.parametrize(
    ("message", "private"),
    [
        (f"Error handling request GET /p/{TOKEN[:9]}/withdraw", TOKEN[:9]),
        (f"KeyError: '{TOKEN}'", TOKEN),
        ("Error handling request GET /join?participant=ada", "ada"),
        ("Invalid request from ip=203.0.113.7: bad line", "203.0.113.7"),
        ("Invalid request from ip=2001:db8::7: bad line", "db8"),
        ("Invalid request from ip=2001:db8:1:2:3:4:5:6", "db8"),
        ("duplicate key\nDETAIL:  Key (external_id)=(ada) already exists.", "ada"),
        ("No such worker: A2X9QK3LM7TP4Z", "A2X9"),
        ("No such participant: 5f3c9a7be1d2408c6b7a9e01", "5f3c"),
        ("Cannot reach redis://:sesame@valkey:6379", "sesame"),
    ],
)
def test_the_log_hides_what_a_library_or_an_exception_lets_slip(message, private):
    error = ValueError(message)
    record = logging.makeLogRecord({"msg": message, "exc_info": (ValueError, error, None)})
    record.levelname = "ERROR"
    line = JsonLines().format(record)
    assert private not in line
    assert json.loads(line)["message"].startswith(message[:8])


def test_the_log_hides_any_id_that_the_link_carried(make_app):
    record = logging.makeLogRecord({"msg": "Cannot place Ada Lovelace.", "levelname": "ERROR"})
    with make_app().test_request_context("/join?participant=Ada+Lovelace"):
        assert json.loads(JsonLines().format(record))["message"] == "Cannot place [hidden]."


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PAWLAB_PUBLIC_URL", "study.example.org"),
        ("PAWLAB_PUBLIC_URL", "https://example.org/study?x=1"),
        ("PAWLAB_PROXIES", "yes"),
        ("PAWLAB_LOG", "loud"),
        ("REDIS_URL", ":sesame@valkey:6379"),
        ("REDIS_URL", "redis://valkey:sesame"),
    ],
)
def test_a_mistaken_setting_is_named_but_not_quoted(name, value, monkeypatch):
    monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=f"{name} must look like") as refusal:
        Config.from_environment(Path())
    assert "sesame" not in str(refusal.value)
