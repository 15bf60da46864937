"""How this installation is set up, as opposed to what the study is."""

import os
import secrets
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile

from teaching.errors import InputError

MIN_SECRET_LENGTH = 32


@dataclass(frozen=True)
class Config:
    data_dir: Path
    database_url: str | None = None
    """PostgreSQL. Without it, the database is a SQLite file in `data_dir`."""
    public_url: str | None = None
    """Where participants reach the server, when that is not where it listens."""

    @classmethod
    def from_environment(cls, data_dir: Path) -> "Config":
        return cls(
            data_dir=data_dir,
            database_url=os.environ.get("DATABASE_URL") or None,
            public_url=os.environ.get("PAWLAB_PUBLIC_URL", "").rstrip("/") or None,
        )

    @property
    def sqlite_file(self) -> Path:
        return self.data_dir / "pawlab.sqlite3"

    @property
    def secret_file(self) -> Path:
        return self.data_dir / "secret"

    def load_secret(self) -> str:
        """The key behind sessions, signed links and ID hashes. The first run makes it."""
        if not self.secret_file.exists():
            self.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._create_secret()
        secret = self.secret_file.read_text().strip()
        if len(secret) < MIN_SECRET_LENGTH:
            raise InputError(f"{self.secret_file} is damaged. Put back your copy of it.")
        return secret

    def _create_secret(self) -> None:
        # A link appears whole or not at all, so instances that start together share one secret.
        with NamedTemporaryFile("w", dir=self.data_dir) as draft:
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            os.fsync(draft.fileno())
            with suppress(FileExistsError):
                os.link(draft.name, self.secret_file)
