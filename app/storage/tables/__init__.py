"""The tables, by subject. Importing this package fills `metadata` with all of them."""

from app.storage.tables import access, payments, people, responses, study
from app.storage.tables.base import metadata

__all__ = ["access", "metadata", "payments", "people", "responses", "study"]
