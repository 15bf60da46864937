"""A lab: one installation's database and secret, and the study that it now serves."""

import hmac
from base64 import urlsafe_b64encode
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path

from flask import current_app
from sqlalchemy import Connection

from app.config import Config
from app.storage import studies
from app.storage.database import Database, open_database
from app.storage.statements import insert_new
from app.storage.tables.study import facts
from app.study.schema import Study
from teaching.errors import InputError


@dataclass(frozen=True)
class Lab:
    config: Config
    database: Database
    study: Study
    """The version that newcomers get."""
    secret: str = field(repr=False)
    simulated: bool = False
    _versions: dict[str, Study] = field(default_factory=dict, repr=False)

    def study_version(self, version: str, reading: Connection | None = None) -> Study:
        """Any stored version: a participant keeps the study that they started."""
        if version == self.study.version:
            return self.study
        if version not in self._versions:
            with nullcontext(reading) if reading else self.database.read() as connection:
                self._versions[version] = studies.load_version(connection, version)
        return self._versions[version]

    def sign(self, purpose: str, message: str = "") -> str:
        return _sign(self.secret, purpose, message)

    def id_hash(self, external_id: str) -> str:
        return self.sign("recruiter id", external_id.strip().casefold())

    def test_link(self, base_url: str, condition: str | None = None) -> str:
        link = f"{base_url}/join?test={self.sign('test link')}"
        return f"{link}&condition={condition}" if condition else link


def start_lab(
    config: Config,
    study: Study,
    *,
    simulated: bool = False,
    vet: Callable[[Connection, Study], None] | None = None,
) -> Lab:
    """Prepare to serve `study`, creating the database and the secret if they are new.

    `vet` may refuse the study, before it is stored.
    """
    database = open_database(config, create=True)
    secret = _load_secret(config, database)
    config.note_database()
    if vet:
        with database.read() as connection:
            vet(connection, study)
    if simulated:
        database.write(lambda connection: studies.set_fact(connection, "simulated", "1"))
    database.write(lambda connection: studies.register(connection, study))
    with database.read() as connection:
        simulated = studies.get_fact(connection, "simulated") == "1"
    return Lab(config, database, study, secret, simulated)


def open_lab(data_dir: Path) -> Lab:
    """The lab as it was last served, for commands that work beside the server."""
    config = Config.from_environment(data_dir)
    database = open_database(config)
    secret = _load_secret(config, database)
    with database.read() as connection:
        study = studies.load_version(connection, studies.served_version(connection))
        simulated = studies.get_fact(connection, "simulated") == "1"
    return Lab(config, database, study, secret, simulated)


def current_lab() -> Lab:
    lab: Lab = current_app.extensions["pawlab"]
    return lab


def _sign(secret: str, purpose: str, message: str = "") -> str:
    digest = hmac.digest(secret.encode(), f"{purpose}\0{message}".encode(), "sha256")
    return urlsafe_b64encode(digest[:24]).decode()


def _load_secret(config: Config, database: Database) -> str:
    """Under another secret the stored ID hashes would match nobody, and repeaters would get in."""
    advice = "Copy the file `secret` from its data folder, or name that folder with --data."

    def is_bound(connection: Connection) -> bool:
        # On PostgreSQL, another machine may be serving under the first secret at this moment.
        return not database.is_sqlite or studies.has_hashed_ids(connection)

    with database.read() as connection:
        known = studies.get_fact(connection, "secret")
        if known and not config.secret_file.exists() and is_bound(connection):
            raise InputError(
                f"This database has a secret, and {config.secret_file} is missing. {advice} "
                "Every backup holds a copy."
            )
    secret = config.load_secret()
    fingerprint = _sign(secret, "fingerprint")

    def adopt(connection: Connection) -> None:
        insert_new(connection, facts, {"key": "secret", "value": fingerprint})
        if is_bound(connection) and studies.get_fact(connection, "secret") != fingerprint:
            raise InputError(
                f"This database was made with another secret than {config.secret_file}. {advice}"
            )
        studies.set_fact(connection, "secret", fingerprint)

    if known != fingerprint:
        database.write(adopt)
    return secret
