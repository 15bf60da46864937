"""Each wave's study on Prolific."""

from dataclasses import asdict, dataclass
from datetime import datetime

from sqlalchemy import Connection, select

from app.storage.statements import insert_new
from app.storage.tables.payments import listings
from app.storage.tables.study import waves

DRAFT = "UNPUBLISHED"


@dataclass(frozen=True)
class Listing:
    wave: str
    study_id: str
    workspace: str
    currency: str
    status: str
    places: int
    reward: int
    cost: int
    seen_at: datetime


def find(connection: Connection, wave: str) -> Listing | None:
    row = connection.execute(select(listings).where(listings.c.wave == wave)).first()
    return Listing(*row) if row else None


def wave_of(connection: Connection, study_id: str) -> str | None:
    query = select(listings.c.wave).where(listings.c.study_id == study_id)
    wave: str | None = connection.scalar(query)
    return wave


def published_waves(connection: Connection) -> dict[str, str]:
    """Each one's study version."""
    query = select(waves.c.name, waves.c.study_version).join_from(listings, waves)
    return dict(connection.execute(query.where(listings.c.status != DRAFT)).all())


def save(connection: Connection, listing: Listing) -> None:
    insert_new(connection, listings, asdict(listing))
    connection.execute(listings.update().where(listings.c.wave == listing.wave), asdict(listing))
