"""Study versions, and the waves that they are served in."""

from dataclasses import dataclass, fields
from datetime import datetime
from typing import Literal, get_args

from sqlalchemy import Connection, bindparam, exists, select

from app.storage import audit
from app.storage.statements import insert_new
from app.storage.tables.people import blocked_ids, identities, participants
from app.storage.tables.study import facts, study_versions, waves
from app.study.schema import Study

Visit = Literal["arrivals", "declined", "turned_away"]


@dataclass(frozen=True)
class Wave:
    name: str
    study_version: str
    entry: str
    target: int | None
    retired: list[str]
    unblinded_at: datetime | None


_WAVE = select(*(waves.c[field.name] for field in fields(Wave))).where(
    waves.c.name == bindparam("name")
)
# FOR NO KEY UPDATE, so that rows which merely refer to the wave do not wait for it.
_LOCKED_WAVE = _WAVE.with_for_update(key_share=True)
_COUNT = {
    visit: waves.update()
    .where(waves.c.name == bindparam("wave"))
    .values({visit: waves.c[visit] + 1})
    for visit in get_args(Visit)
}


def load_wave(connection: Connection, name: str, *, lock: bool = False) -> Wave:
    """With `lock`, nobody else changes the wave or enters it until the transaction ends."""
    return Wave(*connection.execute(_LOCKED_WAVE if lock else _WAVE, {"name": name}).one())


def load_version(connection: Connection, version: str) -> Study:
    query = select(study_versions.c.document).where(study_versions.c.version == version)
    study = Study.from_document(connection.execute(query).scalar_one())
    # A later release may add settings with defaults; the stored name still holds.
    vars(study)["version"] = version
    return study


def register(connection: Connection, study: Study) -> None:
    """Store this version of the study, and make it the one that newcomers get."""
    stored = {"version": study.version, "document": study.document}
    insert_new(connection, study_versions, stored | {"fastest_step_ms": study.kind.fastest_step_ms})
    new_wave = {"name": study.wave, "study_version": study.version, "target": study.participants}
    insert_new(connection, waves, new_wave)
    _switch_wave(connection, study.wave)
    wave = load_wave(connection, study.wave, lock=True)
    if wave.study_version == study.version:
        return
    # A target set on the dashboard stands until the file's own target changes.
    retargeted = load_version(connection, wave.study_version).participants != study.participants
    target = study.participants if retargeted else wave.target
    this_wave = waves.update().where(waves.c.name == wave.name)
    connection.execute(this_wave.values(study_version=study.version, target=target))
    if has_launched(connection, wave.name):
        change = f"{wave.study_version} to {study.version}"
        audit.record(connection, "study file", "change", "version", wave.name, change, wave.name)


def _switch_wave(connection: Connection, name: str) -> None:
    """Only the wave that is served admits anyone, so the log has the switch as entry's change."""
    before = get_fact(connection, "wave")
    set_fact(connection, "wave", name)
    if before in (None, name):
        return
    for wave, verb in ((before or "", "close"), (name, "open")):
        if has_launched(connection, wave) and load_wave(connection, wave).entry != "closed":
            audit.record(connection, "study file", "change", verb, wave, f"Serving {name}.", wave)


def served_version(connection: Connection) -> str:
    """The version that a server last started with."""
    return load_wave(connection, get_fact(connection, "wave") or "").study_version


def has_launched(connection: Connection, wave: str) -> bool:
    real = exists().where(participants.c.wave == wave, ~participants.c.is_test)
    return bool(connection.scalar(select(real)))


def has_hashed_ids(connection: Connection) -> bool:
    return any(connection.scalar(select(t.c.id_hash).limit(1)) for t in (identities, blocked_ids))


def count_visit(connection: Connection, wave: str, visit: Visit) -> None:
    connection.execute(_COUNT[visit], {"wave": wave})


def get_fact(connection: Connection, key: str) -> str | None:
    value: str | None = connection.scalar(select(facts.c.value).where(facts.c.key == key))
    return value


def set_fact(connection: Connection, key: str, value: str) -> None:
    insert_new(connection, facts, {"key": key, "value": value})
    connection.execute(facts.update().where(facts.c.key == key).values(value=value))
