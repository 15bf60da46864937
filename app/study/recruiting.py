"""The study file's keys for recruiting and pay. Tokens are never among them."""

from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, model_validator

from app.money import Currency, cents, money
from teaching.errors import InputError
from teaching.settings import Settings, added


def _in_whole_cents(amount: Decimal) -> Decimal:
    # One spelling, so that 1.5 and 1.50 make the same study version.
    rounded = amount.quantize(Decimal("0.01"))
    if rounded != amount:
        raise InputError(f"{amount} is not a whole number of cents. Write an amount like 0.25.")
    return rounded


def _in_capitals(code: object) -> object:
    return code.strip().upper() if isinstance(code, str) else code


Amount = Annotated[Decimal, Field(ge=0, le=200), AfterValidator(_in_whole_cents)]
LargeAmount = Annotated[Decimal, Field(ge=0, le=1_000_000), AfterValidator(_in_whole_cents)]
NOTHING = Decimal("0.00")


class Pay(Settings):
    currency: Annotated[Currency, BeforeValidator(_in_capitals)] = "USD"
    reward: Amount | None = None
    """What everyone who finishes gets, before any bonus."""
    spending_cap: LargeAmount = Decimal("100.00")
    """The most that a wave may spend, fees included, until a researcher sets another."""


class Bonus(Settings):
    per_dog: Amount = NOTHING
    """For each dog that is trained."""
    per_step_saved: Amount = NOTHING
    """For each step that a trained dog had left before the limit."""
    floor: Amount = NOTHING
    cap: Amount | None = None

    @model_validator(mode="after")
    def _can_be_earned(self) -> Self:
        if not (self.per_dog or self.per_step_saved or self.floor) or self.cap == 0:
            raise InputError("this rule pays nothing. Set `per_dog` or `per_step_saved`.")
        if self.cap is not None and self.cap < self.floor:
            raise InputError(f"`cap` ({self.cap}) is below `floor` ({self.floor}). Raise it.")
        return self

    def earned(self, dogs_trained: int, steps_saved: int) -> int:
        """In cents."""
        amount = max(self.floor, dogs_trained * self.per_dog + steps_saved * self.per_step_saved)
        return cents(amount if self.cap is None else min(amount, self.cap))

    def explain(self, currency: str) -> str:
        def shown(amount: Decimal) -> str:
            return money(cents(amount), currency)

        ways = {
            "each dog that you train": self.per_dog,
            "each step that you have left when a dog is trained": self.per_step_saved,
        }
        rates = [f"{shown(amount)} for {way}" for way, amount in ways.items() if amount]
        if not rates:
            return f"You will get a bonus of {shown(self.floor)} for finishing."
        bounds = {"at least": self.floor, "at most": self.cap}
        limits = [f"{bound} {shown(amount)}" for bound, amount in bounds.items() if amount]
        rule = f"If you finish, you earn a bonus of {', plus '.join(rates)}."
        return f"{rule} In all it will be {' and '.join(limits)}." if limits else rule


class ProlificListing(Settings):
    """How the study appears on Prolific."""

    description: Annotated[str, Field(min_length=1, max_length=10_000)] | None = None
    project: Annotated[str, Field(min_length=1, max_length=200)] | None = None
    """Its title or ID. It may be left out if the account has only one."""
    filters: tuple[dict[str, JsonValue], ...] | None = None
    """Who may take part, as Prolific's API spells it."""


class RecruitingSettings(Settings):
    recruiter: Literal["link", "mturk", "prolific", "connect", "sona"] = "link"
    personal_links: bool = added(False)
    """Admit only by the links that `pawlab links` makes."""
    pay: Pay = Pay()
    bonus: Bonus | None = None
    prolific: ProlificListing = ProlificListing()

    @model_validator(mode="after")
    def _personal_links_are_plain_links(self) -> Self:
        if self.personal_links and self.recruiter != "link":
            raise InputError('`personal_links` is for recruiter = "link": a service has its own.')
        return self

    def money(self, amount: int) -> str:
        return money(amount, self.pay.currency)

    def pay_facts(self) -> dict[str, object]:
        """What the texts may say about pay."""
        return {
            "reward": self.money(cents(self.pay.reward)) if self.pay.reward else None,
            "bonus": self.bonus.explain(self.pay.currency) if self.bonus else None,
        }
