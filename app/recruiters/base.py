"""What the study needs to know of a recruiting service."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from hashlib import sha256
from typing import ClassVar

from analysis.dataset.text import without_formulas
from app.lab import Lab
from app.money import decimal
from app.storage.identities import Arrival
from app.storage.ledger import Payment
from app.storage.people import Participant
from app.study.schema import Study
from teaching.errors import InputError


class BadLinkError(InputError):
    """The link is not one of this study's. The message tells the visitor what to do."""


class Ending(StrEnum):
    COMPLETE = "complete"
    NO_CONSENT = "no_consent"
    QUIZ_GIVEN_UP = "quiz_given_up"
    STUDY_FULL = "study_full"
    WRONG_DEVICE = "wrong_device"
    WITHDRAWN = "withdrawn"


@dataclass(frozen=True)
class Exit:
    """What a last page says, and its way back to the service."""

    message: str = ""
    code: str | None = None
    label: str = ""
    url: str | None = None
    fields: Mapping[str, str] | None = None
    """With fields the button posts them to `url`; without, it is a link."""


@dataclass(frozen=True)
class Recruiter(ABC):
    lab: Lab
    study: Study

    name: ClassVar[str]
    title: ClassVar[str]
    form_targets: ClassVar[tuple[str, ...]] = ()
    """The sites that an exit may post to."""
    hourly_minimum: ClassVar[Mapping[str, int]] = {}
    """The least that the service lets a study pay, in cents of each currency that it takes."""
    gives_credit: ClassVar[bool] = False
    """Whether finishing earns course credit, and so money only if the study states a reward."""
    sheet_header: ClassVar[tuple[str, ...]] = (
        "participant",
        "completion_code",
        "amount",
        "pseudonym",
        "for",
    )
    sheet_advice: ClassVar[str] = "Pay each row in your usual way."

    @abstractmethod
    def entry_link(self, join_url: str) -> str | None:
        """The link to give the service, with its placeholders. None if each has their own."""

    @abstractmethod
    def arrive(self, parameters: Mapping[str, str]) -> Arrival:
        """Read a link's parameters, or raise `BadLinkError`. It has no side effect."""

    @property
    def refills_places(self) -> bool:
        """A service counts its own places, and sends a dropout's replacement at once."""
        return self.name != "link"

    @property
    def pays_by_id(self) -> bool:
        """Whether a bonus needs the person's ID, which a purge removes."""
        return False

    def verify(self, arrival: Arrival) -> Arrival:
        """Ask the service about someone who is consenting. It may raise `BadLinkError`."""
        return arrival

    @abstractmethod
    def leave(self, ending: Ending, arrival: Arrival, person: Participant | None) -> Exit:
        """The way out. `person` is `None` for a visitor who never consented.

        This runs each time the last page is shown, and only after the data is committed.
        """

    def code_for(self, personal_code: str) -> str | None:
        """The code that a finisher's last page shows, if it shows one."""
        return personal_code

    def setup(self) -> dict[str, str]:
        """What else a researcher types into the service, by label."""
        return {}

    def warnings(self) -> list[str]:
        """What stands between this installation and a smooth study."""
        return []

    def sheet_row(self, payment: Payment) -> tuple[str, ...] | None:
        """A payment as the service takes it, or `None` if the ID that it needs is gone."""
        if payment.id_hash and not (payment.external_id or payment.completion_code):
            return None
        # Anyone can type any ID into a plain link, and this sheet opens in a spreadsheet.
        typed = without_formulas(payment.external_id or "")
        amount = decimal(payment.amount)
        return typed, payment.completion_code, amount, payment.pseudonym, payment.title

    def shared_code(self, ending: Ending) -> str:
        """The code that a whole wave gets. Made from the secret, it is in no file or export."""
        signature = self.lab.sign("completion code", f"{self.study.wave}/{ending}")
        return "C" + sha256(signature.encode()).hexdigest()[:9].upper()
