import re
from datetime import timedelta

import pytest
from click.testing import CliRunner

from app.admin.access.credentials import MAX_ATTEMPTS, first_link
from app.admin.access.guard import OPEN_ENDPOINTS
from app.admin.live import NAMESPACE, VIEWS
from app.cli import main
from app.config import Config
from app.storage.tables import metadata
from app.storage.tables.access import invitations, sessions, sign_in_attempts
from app.storage.tables.base import now
from tests.support.dashboard import (
    NAME,
    PASSWORD,
    csrf_token,
    finisher,
    invite,
    rows,
    ticket,
)

NEW_PASSWORD = {"password": PASSWORD, "again": PASSWORD}


def submit(client, path, **form):
    return client.post(path, data=form | {"csrf_token": csrf_token(client.get(path).text)})


def is_signed_in(client):
    return client.get("/admin/audit").status_code == 200


def expire(lab, table):
    past = table.update().values(expires_at=now() - timedelta(seconds=1))
    lab.database.write(lambda connection: connection.execute(past))


def every_request(researcher):
    """Each method of each rule of the dashboard's, or under its prefix, with real arguments."""
    app = researcher.client.application
    values = {"pseudonym": finisher(researcher.lab).pseudonym, "dog": 1, "kind": "export"}
    urls = app.url_map.bind("localhost")
    for rule in app.url_map.iter_rules():
        if rule.endpoint.startswith("admin.") or rule.rule.startswith("/admin"):
            given = {each: values.get(each, 1) for each in rule.arguments}
            path = urls.build(rule.endpoint, given | (rule.defaults or {}))
            yield from ((rule.endpoint, method, path) for method in sorted(rule.methods))


def contents(lab):
    return {name: rows(lab, f"SELECT * FROM {name}") for name in metadata.tables}


def test_every_address_refuses_a_visitor_who_is_not_signed_in(run_study):
    researcher = run_study(3)
    visitor = researcher.client.application.test_client()
    form = {"csrf_token": csrf_token(visitor.get("/admin/sign-in").text), "entry": "closed"}
    before, answered = contents(researcher.lab), set()
    requests = [*every_request(researcher), ("unknown", "GET", "/admin/nowhere")]
    assert len(requests) > 60
    for endpoint, method, path in requests:
        response = visitor.open(path, method=method, data=form)
        assert response.headers["X-Frame-Options"] == "DENY"
        if endpoint in OPEN_ENDPOINTS:
            answered |= {endpoint} if method == "GET" and response.status_code < 400 else set()
        elif method in ("GET", "HEAD"):
            assert response.location.startswith("/admin/sign-in"), path
        else:
            assert response.status_code == 403, path
    assert answered == {"admin.access.sign_in"}
    assert contents(researcher.lab) == before


def test_every_form_refuses_a_missing_or_foreign_csrf_token(run_study):
    researcher = run_study(3)
    foreign = csrf_token(researcher.client.application.test_client().get("/admin/sign-in").text)
    before = contents(researcher.lab)
    for _, method, path in every_request(researcher):
        for form in [{}, {"csrf_token": foreign}] * (method == "POST"):
            response = researcher.client.post(path, data=form)
            assert (response.status_code, "out of date" in response.text) == (400, True), path
    assert contents(researcher.lab) == before


def test_every_socket_event_refuses_a_visitor_who_is_not_signed_in(run_study):
    researcher = run_study(3)
    app, person = researcher.client.application, finisher(researcher.lab)
    socketio = app.extensions["socketio"]
    assert set(socketio.server.handlers) == {"/", NAMESPACE}
    # Any further event would need its own place in this test.
    assert set(socketio.server.handlers[NAMESPACE]) == {"connect", "disconnect"}

    def connects(auth):
        client = socketio.test_client(app, namespace=NAMESPACE, auth=auth)
        if connected := client.is_connected(NAMESPACE):
            client.disconnect(NAMESPACE)
        return connected

    real = ticket(researcher.get("/admin").text)
    assert connects({"ticket": real, "view": "overview"})
    assert not connects({"ticket": real, "view": ["overview"]})
    session_id = real.partition(".")[0]
    for view in VIEWS:
        for wrong in (None, "", 7, session_id, f"{session_id}.é", person.token):
            assert not connects({"ticket": wrong, "view": view, "participant": person.pseudonym})
    assert not connects(None)
    researcher.post("/admin/sign-out")
    assert not connects({"ticket": real, "view": "overview"})


def test_the_first_link_makes_one_account_and_then_stops_working(make_app, config):
    app = make_app(config)
    lab, client, rival = app.extensions["pawlab"], app.test_client(), app.test_client()
    link = first_link(lab, "")
    assert first_link(lab, "") == link, "instances must print the same link"
    assert link.rpartition("/")[2] not in str(contents(lab))
    assert "no account yet" in client.get("/admin/sign-in").text
    rivals_form = NEW_PASSWORD | {"name": "rival", "csrf_token": csrf_token(rival.get(link).text)}
    for mistake, form in {
        "12 to 1,000 characters": {"name": "lab", "password": "short", "again": "short"},
        "passwords differ": NEW_PASSWORD | {"name": "lab", "again": "other"},
        "no spaces": NEW_PASSWORD | {"name": "demo visitor"},
    }.items():
        assert mistake in submit(client, link, **form).text
    submit(client, link, name=" Lab ", **NEW_PASSWORD)
    assert is_signed_in(client)
    assert rival.post(link, data=rivals_form).status_code == 404
    sent_twice = rival.post(link, data=rivals_form | {"name": " Lab "})
    assert (sent_twice.location, is_signed_in(rival)) == ("/admin", True)
    assert first_link(lab, "") is None
    [(name, stored)] = rows(lab, "SELECT name, password_hash FROM accounts")
    assert (name, stored.partition(":")[0]) == ("lab", "scrypt")
    assert PASSWORD not in str(contents(lab))


def test_links_and_sessions_expire(run_study):
    researcher = run_study()
    link = invite(researcher.lab, name="late")
    expire(researcher.lab, invitations)
    expire(researcher.lab, sessions)
    assert researcher.client.get(link).status_code == 404
    assert not is_signed_in(researcher.client)


def test_guessing_locks_a_name_for_a_while_even_to_the_right_password(run_study):
    researcher = run_study()
    client = researcher.client.application.test_client()
    for _ in range(MAX_ATTEMPTS):
        assert submit(client, "/admin/sign-in", name=NAME, password="guess").status_code == 403
    assert submit(client, "/admin/sign-in", name=NAME, password=PASSWORD).status_code == 429
    assert not is_signed_in(client)
    assert researcher.get("/admin/audit").text.count("wrong password") == MAX_ATTEMPTS
    unknown = submit(client, "/admin/sign-in", name="typed\0secret", password="guess")
    assert "do not match" in unknown.text
    assert "secret" not in str(rows(researcher.lab, "SELECT * FROM audit_log, sign_in_attempts"))
    expire(researcher.lab, sign_in_attempts)
    submit(client, "/admin/sign-in", name=NAME.upper(), password=PASSWORD)
    assert is_signed_in(client)


def test_one_address_cannot_go_on_trying_links_or_names(run_study):
    researcher = run_study()
    statuses = [researcher.post("/admin/set-up/guess").status_code for _ in range(31)]
    assert (statuses[0], statuses[-1]) == (404, 429)


def test_signing_in_leads_on_only_to_the_dashboard(run_study):
    app = run_study().client.application
    for wanted, reached in {
        "/admin/control": "/admin/control",
        "//127.0.0.1:1/admin": "/admin",
        "/join": "/admin",
    }.items():
        path = f"/admin/sign-in?next={wanted}"
        assert submit(app.test_client(), path, name=NAME, password=PASSWORD).location == reached


def test_a_copied_cookie_is_worthless_after_signing_out(run_study):
    researcher = run_study()
    app = researcher.client.application
    name, copy = app.config["SESSION_COOKIE_NAME"], app.test_client()
    copy.set_cookie(name, researcher.client.get_cookie(name, path="/admin").value)
    assert is_signed_in(copy)
    researcher.post("/admin/sign-out")
    assert not is_signed_in(copy)


@pytest.mark.parametrize("public_url", [None, "https://study.example.org"])
def test_the_cookie_stays_with_the_dashboard(run_study, tmp_path, public_url):
    app = run_study(config=Config(tmp_path / "data", public_url=public_url)).client.application
    cookie = app.test_client().get("/admin/sign-in").headers["Set-Cookie"]
    secure = {"Secure"} if public_url else set()
    assert set(cookie.split("; ")[1:]) == {"HttpOnly", "Path=/admin", "SameSite=Lax"} | secure


def test_no_page_can_be_framed_cached_or_run_inline_script(run_study):
    researcher = run_study(3)
    paths = [path for _, method, path in every_request(researcher) if method == "GET"]
    for path in [*paths, "/admin/nowhere", "/admin/participants/p-nobody", "/admin/sign-out"]:
        response = researcher.client.get(path)
        policy = response.headers["Content-Security-Policy"]
        assert response.status_code < 500, path
        assert "frame-ancestors 'none'" in policy, path
        assert "default-src 'self'" in policy
        assert "unsafe" not in policy
        assert response.headers["Cache-Control"] == "no-store"


def test_accounts_are_added_reset_and_removed_from_the_command_line(run_study):
    researcher = run_study()
    client = researcher.client.application.test_client()

    def account(*arguments):
        data = ["--data", str(researcher.lab.config.data_dir)]
        return CliRunner().invoke(main, ["account", *arguments, *data]).output

    def link_in(output):
        return re.search(r"/admin/set-up/\S+", output)[0]

    stale = link_in(account("add", "Second"))
    assert account("list") == f"{NAME}\nsecond (no password yet)\n"
    assert "has an account" in account("add", "second")
    assert f"There are: {NAME}, second" in account("reset", "third")
    submit(client, link_in(account("reset", "second")), **NEW_PASSWORD)
    assert is_signed_in(client)
    assert client.get(stale).status_code == 404

    account("reset", "second")
    assert not is_signed_in(client)
    assert submit(client, "/admin/sign-in", name="second", password=PASSWORD).status_code == 403
    account("remove", NAME)
    assert not is_signed_in(researcher.client)
    logged = rows(researcher.lab, "SELECT action FROM audit_log WHERE actor = 'command line'")
    assert {action for (action,) in logged} == {"add account", "reset account", "remove account"}
