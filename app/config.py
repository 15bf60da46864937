"""How this installation is set up, as opposed to what the study is."""

import os
import re
import secrets
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from app.files import new_file
from teaching.errors import InputError

MIN_SECRET_LENGTH = 32
PUBLIC_URL = r"https?://([^/?#\s\[\]]+|\[[\da-f:]+\](:\d+)?)(/[\w~-][\w.~-]*)*/?"
OWN_PATHS = ("admin", "healthz", "join", "p", "pictures", "socket.io", "static", "task")
REDIS_URL = r"rediss?://([^/\s]*@)?([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?([/?]\S*)?"


@dataclass(frozen=True)
class Config:
    data_dir: Path
    database_url: str | None = None
    """PostgreSQL. Without it, the database is a SQLite file in `data_dir`."""
    public_url: str | None = None
    """Where participants reach the server, when that is not where it listens."""
    redis_url: str | None = None
    """Redis or Valkey, through which several instances share messages and limits."""
    proxies: int = 0
    """How many proxies stand in front. Only their X-Forwarded headers are believed."""
    log_level: str = "warning"

    @classmethod
    def from_environment(cls, data_dir: Path) -> "Config":
        example = "https://study.example.org or https://example.org/lab/dogs"
        public_url = _setting("PAWLAB_PUBLIC_URL", PUBLIC_URL, example)
        first = urlsplit(public_url or "").path.strip("/").partition("/")[0]
        if first in OWN_PATHS:
            raise InputError(
                f"The path in PAWLAB_PUBLIC_URL cannot start with /{first}, which is one of "
                "Pawlab's own. Leave it out, or choose another."
            )
        return cls(
            data_dir=data_dir,
            database_url=os.environ.get("DATABASE_URL", "").strip() or None,
            public_url=public_url and public_url.rstrip("/"),
            redis_url=_setting("REDIS_URL", REDIS_URL, "redis://host:6379"),
            proxies=int(_setting("PAWLAB_PROXIES", "[0-9]", "1, the number of proxies") or 0),
            log_level=(_setting("PAWLAB_LOG", "(?i)info|warning", "info") or "warning").lower(),
        )

    @property
    def prefix(self) -> str:
        """The path that the server is reached under, such as /lab/dogs, or nothing."""
        return urlsplit(self.public_url or "").path

    @property
    def sqlite_file(self) -> Path:
        return self.data_dir / "pawlab.sqlite3"

    @property
    def secret_file(self) -> Path:
        return self.data_dir / "secret"

    @property
    def postgresql_note(self) -> Path:
        return self.data_dir / "uses-postgresql"

    def note_database(self) -> None:
        """So that a forgotten DATABASE_URL cannot serve an empty or outdated study instead."""
        if self.database_url:
            # A folder that holds only the secret may be read-only, and then cannot hold SQLite.
            with suppress(OSError):
                self.postgresql_note.touch()

    def load_secret(self) -> str:
        """The key behind sessions, signed links and ID hashes. The first run makes it."""
        if not self.secret_file.exists():
            self.offer_secret(secrets.token_urlsafe(48))
        secret = self.secret_file.read_text(encoding="utf-8", errors="replace").strip()
        if len(secret) < MIN_SECRET_LENGTH or not secret.isascii():
            raise InputError(f"{self.secret_file} is damaged. Put back your copy of it.")
        return secret

    def offer_secret(self, secret: str) -> None:
        """Make `secret` the secret, unless there is one already."""
        self.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(FileExistsError), new_file(self.secret_file) as draft:
            draft.write_text(secret, encoding="utf-8")


def _setting(name: str, pattern: str, example: str) -> str | None:
    value = os.environ.get(name, "").strip()
    if value and not re.fullmatch(pattern, value, re.ASCII):
        # The value is not quoted, since it may hold a password.
        raise InputError(f"{name} must look like {example}.")
    return value or None
