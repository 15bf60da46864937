"""Draft the next migration from the tables: `python -m migrations.draft 0004 "Add a column."`."""

import sys

from alembic import command
from sqlalchemy import create_engine

from app.storage.migrate import alembic_config

if __name__ == "__main__":
    revision, message = sys.argv[1:]
    with create_engine("sqlite://").begin() as connection:
        config = alembic_config(connection)
        command.upgrade(config, "head")
        command.revision(config, message, autogenerate=True, rev_id=revision)
