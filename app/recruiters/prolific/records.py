"""What Prolific's API answers with. All money here is in cents."""

import re
from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator, AliasChoices, AliasPath, BaseModel, BeforeValidator, Field

AWAITING_REVIEW = "AWAITING REVIEW"
UNDER_WAY = ("RESERVED", "ACTIVE")
APPROVED = ("APPROVED", "PARTIALLY APPROVED")
DROPPED = ("RETURNED", "TIMED OUT")
REFUSED = ("REJECTED", "SCREENED OUT")
UNPAID = (*DROPPED, *REFUSED)
OVER = (AWAITING_REVIEW, *APPROVED, *UNPAID)

# Prolific writes cents as floating-point numbers, and some statuses in two ways.
Cents = Annotated[int, BeforeValidator(lambda x: round(x) if isinstance(x, float) else x)]
Status = Annotated[str, AfterValidator(lambda status: re.sub("[_-]", " ", status.upper()))]


class Page(BaseModel):
    results: list[object]
    count: int | None = Field(None, validation_alias=AliasPath("meta", "count"))
    next: str | None = Field(None, validation_alias=AliasPath("_links", "next", "href"))


class Named(BaseModel):
    id: str
    title: str = ""


class Balance(BaseModel):
    currency_code: str
    available_balance: Cents


class CompletionCode(BaseModel):
    code: str | None = None


class StudyInList(BaseModel):
    id: str
    internal_name: Annotated[str, BeforeValidator(lambda name: name or "")] = ""


class RemoteStudy(StudyInList):
    name: str
    status: Status
    reward: Cents
    total_available_places: int
    estimated_completion_time: float
    external_study_url: str | None = None
    completion_codes: list[CompletionCode] = []
    project: str | None = None
    total_cost: Cents | None = None
    """Of all its places, with its own workspace's fees and tax."""


class Submission(BaseModel):
    """A row of the list, or the fuller record of one. They name the same things differently."""

    id: str
    participant: str = Field(validation_alias=AliasChoices("participant", "participant_id"))
    status: Status
    code: str | None = Field(None, validation_alias=AliasChoices("entered_code", "study_code"))
    started_at: datetime | None = None
    completed_at: datetime | None = None
    return_requested: datetime | None = None
    study_id: str | None = None
    parent_study_id: str | None = None
    bonus_payments: list[Cents] | None = None


class Quote(BaseModel):
    """A bulk bonus that has been set up, and not yet paid."""

    id: str
    amount: Cents
    total_amount: Cents


class Cost(BaseModel):
    total_cost: Cents


class Project(Named):
    workspace: str
