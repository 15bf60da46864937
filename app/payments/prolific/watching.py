"""The server reconciles with Prolific by itself, soon after any news and then ever less often."""

import logging
import time
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from threading import Thread

from app.lab import Lab
from app.payments import accrual
from app.payments.prolific.evidence import AWAITED, review
from app.recruiters.prolific.api import has_token, open_api
from app.storage import ledger, listings, payees
from app.storage.tables.base import now
from teaching.errors import InputError

LOOK_SECONDS = 60
SHORTEST_GAP, LONGEST_GAP = timedelta(minutes=5), timedelta(hours=6)
TIMES_OUT_WITHIN = timedelta(days=1)
"""How long after someone finishes their submission is watched, in case it times out."""

log = logging.getLogger(__name__)


@dataclass
class Checks:
    """When each wave was last tried (or else first had news), and when that last worked."""

    tried: dict[str, datetime] = field(default_factory=dict)
    made: dict[str, datetime] = field(default_factory=dict)


def start_watching(lab: Lab) -> None:
    def watch() -> None:
        checks = Checks()
        while True:
            try:
                check_due_waves(lab, checks)
            except Exception:
                log.exception("Reconciling with Prolific failed, and will be tried again.")
            time.sleep(LOOK_SECONDS)

    if has_token(lab):
        Thread(target=watch, name="reconciling", daemon=True).start()


def check_due_waves(lab: Lab, checks: Checks) -> None:
    accrual.bring_up_to_date(lab)
    with lab.database.read() as connection:
        waves = listings.published_waves(connection)
    for wave, version in waves.items():
        if not (news := _news(lab, wave, checks.made.get(wave))):
            continue
        gap = min(max((now() - max(news)) / 2, SHORTEST_GAP), LONGEST_GAP)
        if now() - checks.tried.setdefault(wave, min(news)) < gap:
            continue
        checks.tried[wave] = now()
        try:
            with open_api(lab) as api:
                review(lab, lab.study_version(version), api, states=AWAITED)
            checks.made[wave] = checks.tried[wave]
        except InputError as error:
            log.warning("Wave %s could not be reconciled: %s", wave, error)


def _news(lab: Lab, wave: str, checked: datetime | None) -> list[datetime]:
    """When each thing happened that Prolific may yet have something to say about."""
    with lab.database.read() as connection:
        moments = [payment.changed_at for payment in ledger.in_wave(connection, wave, *AWAITED)]
        finish = payees.last_finish(connection, wave)
    if finish and (checked is None or checked - finish < TIMES_OUT_WITHIN):
        moments.append(finish)
    return moments
