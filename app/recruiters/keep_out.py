"""The list of people from other studies. It holds keyed hashes, and cannot be read back."""

from collections.abc import Sequence
from functools import partial

from sqlalchemy import Connection

from analysis.wording import counted
from app.lab import Lab
from app.proposal import Proposal, Table
from app.recruiters.id_lists import IdList
from app.storage import audit, identities
from teaching.errors import InputError

IDS_AT_ONCE = 1000


def propose_adding(lab: Lab, listed: IdList) -> Proposal:
    ids = listed.ids

    def add(actor: str) -> str:
        new = 0
        # In short transactions, so that a long list holds up nobody's step.
        for start in range(0, len(ids), IDS_AT_ONCE):
            hashes = set(map(lab.id_hash, ids[start : start + IDS_AT_ONCE]))
            new += lab.database.write(partial(identities.block, id_hashes=hashes))
        lab.database.write(partial(_log, lab, actor, "keep out", counted(new, "ID")))
        return f"Read {listed.summary}, of which {new:,} new. They are kept out."

    return Proposal(
        "Keep out",
        [f"The list holds {listed.summary}. They will be kept out of every wave."],
        [Table("To keep out", ("ID",), [(each,) for each in ids])],
        {"ids": len(ids)},
        f"Keep out {counted(len(ids), 'ID')}",
        add,
    )


def propose_removing(lab: Lab, ids: Sequence[str]) -> Proposal:
    hashes = set(map(lab.id_hash, ids))
    with lab.database.read() as connection:
        missing = sum(not identities.is_blocked(connection, each) for each in hashes)
    if missing:
        raise InputError(f"{counted(missing, 'ID is', 'IDs are')} not on the list.")
    number = counted(len(hashes), "ID")

    def remove(connection: Connection, actor: str) -> str:
        identities.unblock(connection, hashes)
        _log(lab, actor, "let in", number, connection)
        return f"Took {number} off the list."

    return Proposal(
        "Take off the list",
        [f"{number} will be let in again, unless they have taken part here."],
        button=f"Take off {number}",
        carry_out=lambda actor: lab.database.write(lambda connection: remove(connection, actor)),
    )


def propose_clearing(lab: Lab) -> Proposal:
    def clear(connection: Connection, actor: str) -> str:
        identities.unblock_all(connection)
        _log(lab, actor, "let in", "every listed ID", connection)
        return "The list is empty."

    return Proposal(
        "Empty the list",
        ["Everyone on it is let in again, unless they have taken part here."],
        button="Empty the list",
        carry_out=lambda actor: lab.database.write(lambda connection: clear(connection, actor)),
    )


def _log(lab: Lab, actor: str, action: str, detail: str, connection: Connection) -> None:
    audit.record(connection, actor, "change", action, lab.study.wave, detail, lab.study.wave)
