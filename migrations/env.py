"""Alembic's entry point. `app.storage.migrate` supplies the connection and its transaction."""

from typing import Literal

from alembic import context

from app.storage.tables import metadata
from app.storage.tables.base import UtcTime


def render_item(kind: str, item: object, _: object) -> str | Literal[False]:
    """Keep drafted migrations free of the application's own types, which may change."""
    return "sa.DateTime(timezone=True)" if isinstance(item, UtcTime) else False


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    render_item=render_item,
    render_as_batch=True,
)
context.run_migrations()
