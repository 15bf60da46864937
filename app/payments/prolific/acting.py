"""Changing something on Prolific, and putting on record how that ended."""

from collections.abc import Callable
from contextlib import suppress

from app.lab import Lab
from app.outcomes import NotKnownError, Result, ServiceError
from app.recruiters.prolific.api import Api, UncertainError, open_api
from app.storage import audit
from teaching.errors import InputError


def act(
    lab: Lab,
    actor: str,
    action: str,
    wave: str,
    detail: str,
    call: Callable[[Api], object],
    has_happened: Callable[[Api], bool],
    if_unknown: str,
) -> None:
    """Make one call that changes something. If its answer is lost, look at once for its effect."""
    entry = lab.database.write(
        lambda connection: audit.record(
            connection, actor, "payment", action, wave, detail, outcome="not known"
        )
    )

    def conclude(result: Result) -> None:
        lab.database.write(lambda connection: audit.conclude(connection, entry, *result))

    try:
        try:
            with open_api(lab) as api:
                call(api)
        except UncertainError as error:
            if not glance(lab, has_happened):
                raise NotKnownError(f"{error} {if_unknown}") from error
    except InputError as error:
        outcome, why = Result.of_failure(error)
        conclude(Result(outcome, f"{detail}. {why}" if detail else why))
        raise
    conclude(Result("done", detail))


def glance(lab: Lab, look: Callable[[Api], object]) -> bool:
    """A quick look that may fail, since whoever is waiting has an outcome already."""
    with suppress(ServiceError), open_api(lab, hurried=True) as api:
        return bool(look(api))
    return False
