"""The study file's keys for recruiting and pay. Tokens are never among them."""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal
from functools import reduce
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import (
    AfterValidator,
    AliasChoices,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    model_validator,
)

from app.language import local_money, plural, t
from app.money import Currency, cents, money
from teaching.errors import InputError
from teaching.settings import Settings, added
from teaching.tasks.kinds import Kind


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
Rate = Annotated[
    Decimal,
    Field(ge=0, le=200, decimal_places=5),
    AfterValidator(lambda rate: rate.quantize(Decimal("0.00001"))),
]
NOTHING = Decimal("0.00")


class Pay(Settings):
    currency: Annotated[Currency, BeforeValidator(_in_capitals)] = "USD"
    reward: Amount | None = None
    """What everyone who finishes gets, before any bonus."""
    spending_cap: LargeAmount = Decimal("100.00")
    """The most that a wave may spend, fees included, until a researcher sets another."""


class Played(NamedTuple):
    """A finished round, as far as a bonus goes. Practice is never among them."""

    success: bool
    steps_left: float
    points: float | None = None


class Bonus(Settings):
    # Study file 1 knew only the second name, which the stored study keeps so that hashes hold.
    model_config = ConfigDict(serialize_by_alias=True)
    per_success: Amount = Field(
        NOTHING,
        validation_alias=AliasChoices("per_success", "per_dog"),
        serialization_alias="per_dog",
    )
    """For each round that succeeds."""
    per_step_saved: Amount = NOTHING
    """For each step that such a round had left before the limit."""
    per_point: Rate = added(Decimal(0))
    """For each point of the rounds' scores, taken together."""
    floor: Amount = NOTHING
    cap: Amount | None = None

    @model_validator(mode="after")
    def _can_be_earned(self) -> Self:
        rates = (self.per_success, self.per_step_saved, self.per_point, self.floor)
        if not any(rates) or self.cap == 0:
            raise InputError(
                "this rule pays nothing. Set `per_success`, `per_step_saved` or `per_point`."
            )
        if self.cap is not None and self.cap < self.floor:
            raise InputError(f"`cap` ({self.cap}) is below `floor` ({self.floor}). Raise it.")
        return self

    def earned(self, rounds: Sequence[Played]) -> int:
        """In cents, with half a cent going to the participant."""
        won = [each for each in rounds if each.success]
        steps = round(sum(each.steps_left for each in won))
        points = Decimal(f"{max(0, sum(each.points or 0 for each in rounds)):.6f}")
        amount = len(won) * self.per_success + steps * self.per_step_saved + points * self.per_point
        amount = max(self.floor, amount if self.cap is None else min(amount, self.cap))
        return int((amount * 100).to_integral_value(ROUND_HALF_UP))

    def explain(self, currency: str, kind: Kind) -> str:
        def shown(rate: Decimal) -> str:
            return local_money(cents(rate), currency)

        ways = zip(rate_phrases(kind), (self.per_success, self.per_step_saved), strict=True)
        rates = [t(phrase, amount=shown(rate)) for phrase, rate in ways if rate]
        if self.per_point:
            # A rate that is a part of a cent is given for 10, 100 or 1,000 points.
            points = next(n for n in (1, 10, 100, 1000) if self.per_point * n * 100 % 1 == 0)
            worth = shown(self.per_point * points)
            rates.append(
                plural(
                    "{amount} for each point",
                    "{amount} for every {count} points",
                    points,
                    amount=worth,
                )
            )
        if not rates:
            return t("You will get a bonus of {amount} for finishing.", amount=shown(self.floor))
        joined = reduce(lambda one, more: t("{rate}, plus {more}", rate=one, more=more), rates)
        rule = t("If you finish, you earn a bonus of {rates}.", rates=joined)
        bounds = {"least": shown(self.floor), "most": shown(self.cap or NOTHING)}
        if self.floor and self.cap:
            return f"{rule} " + t(
                "In all it will be at least {least} and at most {most}.", **bounds
            )
        if self.floor:
            return f"{rule} " + t("In all it will be at least {least}.", **bounds)
        return f"{rule} " + t("In all it will be at most {most}.", **bounds) if self.cap else rule


def rate_phrases(kind: Kind) -> list[str]:
    """What a bonus pays for a success and for a step saved, in the kind's own words."""
    won = f"{kind.nouns.successful} {kind.nouns.round}"
    paid_for = kind.paid_for or (f"each {won}", f"each step that you have left in each {won}")
    return [f"{{amount}} for {way}" for way in paid_for]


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
