"""The study as Prolific is told of it, and Prolific's rules for publishing it."""

from sqlalchemy import Connection

from analysis.wording import counted
from app.lab import Lab
from app.language import plural, speaking, t
from app.money import cents, money
from app.payments.forecast import low_pay
from app.recruiters.base import Ending
from app.recruiters.prolific.records import RemoteStudy
from app.recruiters.prolific.recruiter import CODES, Prolific
from app.storage import listings, studies
from app.storage.listings import DRAFT
from app.study.proofs import blanks
from app.study.schema import Study
from teaching.errors import InputError

NEVER_PUBLIC = ("https://localhost", "https://127.", "https://[::1]", "https://0.0.0.0")


def tag(lab: Lab, study: Study) -> str:
    """Part of the internal name. It finds a draft again if its reply, or the database, was lost."""
    return f"[pawlab {lab.sign('listing', study.wave)[:10]}]"


def study_link(lab: Lab, study: Study) -> str:
    return Prolific(lab, study).entry_link(f"{lab.config.public_url}/join")


def describe(lab: Lab, study: Study, places: int) -> dict[str, object]:
    draft: dict[str, object] = {
        "name": study.name,
        "description": description(study),
        "external_study_url": study_link(lab, study),
        "prolific_id_option": "url_parameters",
        "total_available_places": places,
        "estimated_completion_time": study.minutes,
        "reward": cents(study.pay.reward or 0),
        "device_compatibility": ["desktop", *([] if study.desktop_only else ["tablet", "mobile"])],
        "completion_codes": [_completion_code(lab, study, ending) for ending in CODES],
    }
    # Left out, the filters that were chosen on Prolific's own site stay as they are.
    if study.prolific.filters is not None:
        draft["filters"] = list(study.prolific.filters)
    return draft


def description(study: Study) -> str:
    with speaking(study.words):
        pitch = t(study.kind.pitch) if study.kind.pitch else t("Teach a computer program.")
        length = plural(
            "It takes about {count} minute.", "It takes about {count} minutes.", study.minutes
        )
        quiz = t(
            "A quiz on the instructions comes first. You can reread them and try as often as you "
            "like."
        )
    opening = study.prolific.description or f"{pitch} {length}"
    parts = [opening, quiz if study.quiz else None, study.facts["bonus"]]
    return " ".join(str(part) for part in parts if part)


def price(study: Study, places: int, cost: str) -> str:
    reward = money(cents(study.pay.reward or 0), study.pay.currency)
    bonuses = " Bonuses come on top." if study.bonus else ""
    return f"{counted(places, 'place')} at {reward}: {cost} with fees.{bonuses}"


def gaps(lab: Lab, study: Study, places: int | None) -> list[str]:
    """What a draft cannot be made without."""
    faults = {
        "Set `reward` under [pay] in the study file.": not study.pay.reward,
        "Set `participants` in the study file, or a target on the dashboard.": not places,
        "Set PAWLAB_PUBLIC_URL to the address that participants will use.": (
            not lab.config.public_url
        ),
    }
    return [fault for fault, found in faults.items() if found]


def obstacles(lab: Lab, study: Study) -> list[str]:
    """Why the study may not be published, whatever is on Prolific."""
    faults = []
    if unfilled := "; ".join(blanks(study)):
        faults.append(f"Fill in the template's blanks, then restart the server: {unfilled}.")
    url = lab.config.public_url or ""
    if not url.startswith("https://") or url.startswith(NEVER_PUBLIC):
        faults.append("PAWLAB_PUBLIC_URL must be a public address that starts with https://.")
    return faults + list(filter(None, [low_pay(study)]))


def target(lab: Lab, study: Study) -> int:
    """How many participants the wave wants, or 0 if it does not say."""
    with lab.database.read() as connection:
        return studies.load_wave(connection, study.wave).target or 0


def why_nobody_gets_in(lab: Lab, study: Study) -> list[str]:
    with lab.database.read() as connection:
        wave = studies.load_wave(connection, study.wave)
    faults = {
        f"Wave {study.wave} is not the one being served.": study.wave != lab.study.wave,
        f"Entry is {wave.entry}: open it on the Control page.": wave.entry != "open",
    }
    return [fault for fault, found in faults.items() if found]


def require_way_in(lab: Lab, study: Study) -> None:
    if faults := why_nobody_gets_in(lab, study):
        raise InputError(f"The people that Prolific sent would be turned away. {' '.join(faults)}")


def differences(lab: Lab, study: Study, remote: RemoteStudy) -> list[str]:
    """Where the study on Prolific would fail this server's participants."""
    codes = {each.code for each in remote.completion_codes}
    agrees = {
        "link": remote.external_study_url == study_link(lab, study),
        "reward": remote.reward == cents(study.pay.reward or 0),
        "length": remote.estimated_completion_time == study.minutes,
        "completion codes": all(Prolific(lab, study).shared_code(e) in codes for e in CODES),
    }
    return [what for what, same in agrees.items() if not same]


def require_pay_as_published(connection: Connection, study: Study) -> None:
    """An edit must not promise people more than Prolific will pay them."""
    listing = listings.find(connection, study.wave)
    if listing is None or listing.status == DRAFT or study.recruiter != "prolific":
        return
    before = studies.load_version(
        connection, studies.load_wave(connection, study.wave).study_version
    )
    most = max(listing.reward, cents(before.pay.reward or 0))
    if study.pay.currency != listing.currency or cents(study.pay.reward or 0) > most:
        published = money(listing.reward, listing.currency)
        raise InputError(
            f"Wave {study.wave} is published on Prolific at {published}, and this study file "
            "promises something else. Set a new `wave`, or first raise the reward on Prolific "
            "and run `pawlab recruit`."
        )


def _completion_code(lab: Lab, study: Study, ending: Ending) -> dict[str, object]:
    code = CODES[ending]
    # One code serves everyone and can be passed on, so it approves nobody by itself.
    action = (
        {"action": "REQUEST_RETURN", "return_reason": code.return_reason}
        if code.return_reason
        else {"action": "MANUALLY_REVIEW"}
    )
    shared = Prolific(lab, study).shared_code(ending)
    return {"code": shared, "code_type": code.kind, "actions": [action]}
