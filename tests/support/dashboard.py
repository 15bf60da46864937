"""Signing in to the dashboard, and reading its pages."""

import json
import re
from functools import cache

from markupsafe import Markup
from sqlalchemy import text
from werkzeug.security import generate_password_hash

from app.admin.access.credentials import invitation_link
from app.config import Config
from app.lab import start_lab
from app.storage import accounts
from app.storage.tables.people import participants

NAME = "researcher"
PASSWORD = "four dull words here"


def invite(lab, base_url="", name=NAME):
    def work(connection):
        accounts.set_password(connection, name, None)
        return accounts.invite(connection, name)

    return invitation_link(lab, base_url, lab.database.write(work))


def csrf_token(html):
    return re.search(r'name="csrf_token" value="([^"]+)"', html)[1]


@cache
def _password_hash():
    return generate_password_hash(PASSWORD)


class Researcher:
    """A signed-in test client. `post` adds the CSRF token, and both methods follow redirects."""

    def __init__(self, app, name=NAME):
        self.lab = app.extensions["pawlab"]
        self.client = app.test_client()

        def start(connection):
            accounts.set_password(connection, name, _password_hash())
            return accounts.start_session(connection, name)

        with self.client.session_transaction("/admin") as session:
            session["id"] = self.lab.database.write(start)
        self.csrf_token = csrf_token(self.get("/admin/audit").text)

    def get(self, path, **query):
        return self.client.get(path, query_string=query or None, follow_redirects=True)

    def post(self, path, **form):
        """A refused form answers 400, with the reason."""
        named = {"wave": self.lab.study.wave} if path.startswith("/admin/control") else {}
        data = named | form | {"csrf_token": self.csrf_token}
        return self.client.post(path, data=data, follow_redirects=True)


def lab_of(server):
    """The lab behind a running `Server`, for setting up and checking its data."""
    return start_lab(Config(server.data_dir, server.database_url), server.study)


def sign_in(page, server, name=NAME):
    """Sign a browser page in to a running `Server`. It ends on the overview."""
    lab = lab_of(server)
    page.goto(invite(lab, server.url, name))
    lab.database.close()
    page.locator("[name=password]").fill(PASSWORD)
    page.locator("[name=again]").fill(PASSWORD)
    page.get_by_role("button", name="Save and sign in").click()
    page.wait_for_url(f"{server.url}/admin")
    return page


def rows(lab, sql, **parameters):
    with lab.database.read() as connection:
        return connection.execute(text(sql), parameters).all()


def change(lab, person, **values):
    """Set columns of one participant's row."""
    theirs = participants.update().where(participants.c.id == person.id)
    lab.database.write(lambda connection: connection.execute(theirs, values))


def finisher(lab, offset=0):
    """Someone who completed the study and is included."""
    sql = "SELECT * FROM participants WHERE stage = 'complete' AND NOT idle ORDER BY id"
    return rows(lab, sql)[offset]


def words(html, element_id=None):
    """A page's text, or that of one of its sections, with single spaces."""
    if element_id:
        html = html.split(f'id="{element_id}"')[1].partition(">")[2].partition("</section>")[0]
    return Markup(re.sub(r"<(td|th|dd|dt)\b", r" <\1", html)).striptags()


def listed(response):
    """The pseudonyms in a list of participants, in order."""
    assert response.status_code == 200
    return re.findall(r'class="pseudonym" href="[^"]+">([^<]+)<', response.text)


def ticket(html):
    return json.loads(Markup(re.search(r'data-auth="([^"]+)"', html)[1]).unescape())["ticket"]
