"""A wave's spending cap, and what counts against it."""

import json
from dataclasses import dataclass

from sqlalchemy import Connection, select

from app.lab import Lab
from app.money import HIDDEN, cents, read_amount
from app.proposal import Proposal
from app.storage import audit, ledger, listings, studies
from app.storage.blinding import blind_waves
from app.storage.listings import DRAFT
from app.storage.tables.study import waves
from app.study.schema import Study
from teaching.errors import InputError


@dataclass(frozen=True)
class Budget:
    study: Study
    cap: int
    spent: int
    """Places bought on Prolific, payments that have left or may have, and the fees on both."""
    hidden: bool
    """What a blind wave has spent on bonuses is an outcome."""

    @property
    def so_far(self) -> str:
        return HIDDEN if self.hidden else self.study.money(self.spent)

    def require(self, more: int) -> None:
        if self.spent + more > self.cap:
            raise InputError(
                f"This would bring the wave's spending {self._standing(more)}. If that is right, "
                "raise the cap on the Payments page or with `pawlab pay cap`."
            )

    def outlook(self, more: int) -> str:
        return f"This brings the wave's spending {self._standing(more)}."

    def _standing(self, more: int) -> str:
        total = "a hidden sum" if self.hidden else self.study.money(self.spent + more)
        side = "over" if self.spent + more > self.cap else "within"
        return f"to {total}, {side} its cap of {self.study.money(self.cap)}"


def wave_study(lab: Lab, wave: str | None) -> Study:
    """The version that a wave last ran. Without a name, the wave is the one being served."""
    if wave in (None, lab.study.wave):
        return lab.study
    with lab.database.read() as connection:
        versions = dict(connection.execute(select(waves.c.name, waves.c.study_version)).all())
    if wave not in versions:
        raise InputError(f"There is no wave {wave!r:.50}. The waves are: {', '.join(versions)}.")
    return lab.study_version(versions[wave])


def load_budget(connection: Connection, study: Study) -> Budget:
    in_file = cents(study.pay.spending_cap)
    # Kept out of the study, so that raising it makes no new version. It stands until the file's
    # own cap changes.
    chosen = json.loads(studies.get_fact(connection, f"cap of {study.wave}") or "{}")
    cap = chosen["cap"] if chosen.get("in_file") == in_file else in_file
    listing = listings.find(connection, study.wave)
    places = listing.cost if listing and listing.status != DRAFT else 0
    has_bonuses = study.bonus is not None or any(
        each.hidden and each.wave == study.wave for each in ledger.sums(connection)
    )
    hidden = has_bonuses and study.wave in blind_waves(connection)
    return Budget(study, cap, places + ledger.spent(connection, study.wave), hidden)


def read_budget(lab: Lab, study: Study) -> Budget:
    with lab.database.read() as connection:
        return load_budget(connection, study)


def propose_cap(lab: Lab, study: Study, typed: str) -> Proposal:
    cap, before = read_amount(typed, study.pay.currency), read_budget(lab, study)

    def record(connection: Connection, actor: str) -> str:
        chosen = {"cap": cap, "in_file": cents(study.pay.spending_cap)}
        studies.set_fact(connection, f"cap of {study.wave}", json.dumps(chosen))
        audit.record(connection, actor, "payment", "cap", study.wave, study.money(cap))
        return f"The spending cap of wave {study.wave} is now {study.money(cap)}."

    return Proposal(
        "Change the spending cap",
        [
            f"The cap goes from {study.money(before.cap)} to {study.money(cap)}. "
            f"Spent so far: {before.so_far}."
        ],
        figures={"cap": cap, "spent": None if before.hidden else before.spent},
        button=f"Allow up to {study.money(cap)}",
        carry_out=lambda actor: lab.database.write(lambda connection: record(connection, actor)),
    )
