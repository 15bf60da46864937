"""Payments as a proposal lists them."""

from collections.abc import Collection, Sequence

from analysis.wording import counted
from app.lab import Lab
from app.money import total
from app.proposal import Proposal, Table
from app.storage import payees
from app.storage.ledger import Payment
from app.study.schema import Study


def with_notes(payments: Sequence[Payment], caption: str) -> Table:
    rows = [
        (each.pseudonym, each.title, total([each]), f"{each.changed_at:%d %b %H:%M} UTC", each.note)
        for each in payments
    ]
    return Table(caption, ("Participant", "For", "Amount", "Since", "Note"), rows)


def elsewhere(study: Study, waves: Collection[str], what: str) -> list[str]:
    """Each step is about one wave, and must not let another be forgotten."""
    others = sorted(set(waves) - {study.wave})
    return [f"Wave {wave} has {what}: choose that wave, or add --wave {wave}." for wave in others]


def figures(payments: Sequence[Payment]) -> dict[str, int | str | None]:
    hidden = any(payment.hidden for payment in payments)
    return {"payments": len(payments), "amount": None if hidden else sum_of(payments)}


def sum_of(payments: Sequence[Payment]) -> int:
    return sum(payment.amount for payment in payments)


def flagged(lab: Lab, wave: str, people: Collection[int]) -> Table:
    with lab.database.read() as connection:
        raised = payees.flagged(connection, wave)
    rows = [(name, ", ".join(flags)) for person, name, flags in raised if person in people]
    return Table("Flagged", ("Participant", "Flags"), rows)


def review_of(
    lab: Lab, wave: str, title: str, due: Sequence[Payment], held: Sequence[tuple[Payment, str]]
) -> Proposal:
    """What paying shows before it asks, whichever way the money goes."""
    suspects = flagged(lab, wave, {payment.participant_id for payment in due})
    lines = [] if due else ["Nothing can be paid yet." if held else "Nothing is due."]
    if number := len(suspects.rows):
        lines.append(
            f"{counted(number, 'person here is', 'people here are')} flagged. They are paid like "
            "the others, unless you first cancel their payments."
        )
    reasons = [(each.pseudonym, each.title, total([each]), why) for each, why in held]
    listed = [(each.pseudonym, each.title, total([each])) for each in due]
    tables = [
        suspects,
        Table("Held back", ("Participant", "For", "Amount", "Why"), reasons),
        Table("To pay", ("Participant", "For", "Amount"), listed),
    ]
    return Proposal(title, lines, tables, figures(due) | {"held": len(held), "flagged": number})
