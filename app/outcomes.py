"""Whatever a researcher asks of a service is done, not done, or not known."""

from typing import Literal, NamedTuple, Self

from teaching.errors import InputError

Outcome = Literal["done", "not done", "not known"]


class ServiceError(InputError):
    """A call failed. Whoever made one that changes anything catches this, and says what it left."""

    next_step = "Nothing was changed or paid. Try again in a few minutes."


class NotKnownError(InputError):
    """The service may have acted. The message says how to find out."""


class Result(NamedTuple):
    outcome: Outcome
    detail: str

    @classmethod
    def of_failure(cls, error: InputError) -> Self:
        if isinstance(error, NotKnownError):
            return cls("not known", str(error))
        if isinstance(error, ServiceError):
            return cls("not done", f"{error} {error.next_step}")
        return cls("not done", str(error))

    def __str__(self) -> str:
        return f"{self.outcome.capitalize()}. {self.detail}"
