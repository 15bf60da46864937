"""`pawlab account`."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

import click
from sqlalchemy import Connection

from app.admin.access.credentials import invitation_link, read_name
from app.cli.common import data_option, json_option, print_json
from app.lab import open_lab
from app.storage import accounts, audit
from teaching.errors import InputError

ACTOR = "command line"

url_option = click.option(
    "--url", help="The server's address. The default is PAWLAB_PUBLIC_URL, or else the local one."
)


@click.group()
def account() -> None:
    """Add, reset or remove dashboard accounts. A running server follows at once."""


@account.command()
@click.argument("name")
@data_option
@url_option
def add(name: str, data_dir: Path, url: str | None) -> None:
    """Add the account NAME, and print a one-time link at which to choose its password."""

    def work(connection: Connection, name: str) -> str:
        if name in accounts.password_hashes(connection):
            raise InputError(f"{name} has an account. `pawlab account reset` gives it a new link.")
        return _invite(connection, name, "add account")

    _print_link(data_dir, url, partial(work, name=read_name(name)))


@account.command()
@click.argument("name")
@data_option
@url_option
def reset(name: str, data_dir: Path, url: str | None) -> None:
    """Clear NAME's password, end their sessions, and print a one-time link to choose another."""
    _print_link(
        data_dir,
        url,
        lambda connection: _invite(connection, _existing(connection, name), "reset account"),
    )


@account.command()
@click.argument("name")
@data_option
def remove(name: str, data_dir: Path) -> None:
    """Remove the account NAME and end its sessions."""

    def work(connection: Connection) -> str:
        known = _existing(connection, name)
        accounts.remove(connection, known)
        audit.record(connection, ACTOR, "access", "remove account", known)
        return known

    with closing(open_lab(data_dir).database) as database:
        click.echo(f"Removed {database.write(work)}.")


@account.command("list")
@data_option
@json_option
def list_accounts(data_dir: Path, as_json: bool) -> None:
    """List the accounts."""
    with closing(open_lab(data_dir).database) as database, database.read() as connection:
        known = accounts.password_hashes(connection)
    if as_json:
        print_json([{"name": name, "has_password": bool(known[name])} for name in known])
    else:
        lines = [name if known[name] else f"{name} (no password yet)" for name in known]
        click.echo("\n".join(lines) or "There are no accounts. `pawlab account add NAME` adds one.")


def _existing(connection: Connection, typed: str) -> str:
    name, known = read_name(typed), accounts.password_hashes(connection)
    if name not in known:
        raise InputError(f"There is no account {name}. There are: {', '.join(known) or 'none'}.")
    return name


def _invite(connection: Connection, name: str, action: str) -> str:
    accounts.set_password(connection, name, None)
    audit.record(connection, ACTOR, "access", action, name)
    return accounts.invite(connection, name)


def _print_link(data_dir: Path, url: str | None, invite: Callable[[Connection], str]) -> None:
    lab = open_lab(data_dir)
    with closing(lab.database):
        nonce = lab.database.write(invite)
    base_url = (url or lab.config.public_url or "http://127.0.0.1:8000").rstrip("/")
    click.echo(
        f"This link sets the password. It works once, for {accounts.INVITATION_LIFE.days} days:"
    )
    click.echo(invitation_link(lab, base_url, nonce))
