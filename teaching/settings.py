"""The base of everything that a study file states: frozen, strict, and plain data."""

from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, model_validator

from teaching.errors import InputError

T = TypeVar("T")


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _true_is_not_a_number(cls, given: Any) -> Any:
        for name, field in cls.model_fields.items() if isinstance(given, dict) else ():
            key = field.alias or name
            if isinstance(given.get(key), bool) and field.annotation is not bool:
                raise InputError(f"`{key}` is not a switch, so it cannot be true or false.")
        return given


def added(default: T) -> T:
    """The default of a key that study file 1 lacked.

    At its default the key stays out of the stored study, so that a preregistered hash still holds.
    """
    return Field(default=default, exclude_if=lambda value: value == default)
