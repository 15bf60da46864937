"""Quiz and survey questions, and how an answer to each is read."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from teaching.errors import InputError
from teaching.settings import Settings

MAX_ANSWER_LENGTH = 5000

Line = Annotated[str, Field(min_length=1, max_length=1000)]


class Question(Settings):
    id: Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,39}$")]
    prompt: Line
    options: Annotated[tuple[Line, ...], Field(max_length=50)] = ()
    when: Line | None = None
    """A Jinja expression over the condition's facts. The question is asked only where it holds."""

    def chosen(self, value: str) -> str | None:
        """The option that a form names by its number."""
        return {str(number): option for number, option in enumerate(self.options)}.get(value)


class QuizQuestion(Question):
    answer: Line

    @model_validator(mode="after")
    def _has_one_right_option(self) -> Self:
        if len(self.options) < 2:
            raise InputError("A quiz question needs at least two `options`.")
        if self.options.count(self.answer) != 1:
            raise InputError(f"The answer {self.answer!r} must be exactly one of the `options`.")
        return self


class SurveyQuestion(Question):
    kind: Literal["choice", "text", "number"] = "choice"
    required: bool = False
    demographic: bool = False
    """A public export coarsens these answers."""
    min: int = 0
    max: int = 120

    @model_validator(mode="after")
    def _options_suit_the_kind(self) -> Self:
        if self.kind == "choice" and len(self.options) < 2:
            raise InputError('A choice needs at least two `options`; or set kind = "text".')
        if self.kind != "choice" and self.options:
            raise InputError(f"A {self.kind} question takes no `options`.")
        if self.min > self.max:
            raise InputError(f"`min` ({self.min}) is above `max` ({self.max}).")
        return self

    def read(self, value: str) -> str | None:
        """The answer to store, or `None` for an optional question left blank."""
        # PostgreSQL cannot store a NUL, and browsers send each line break as two characters.
        value = value.replace("\0", "").replace("\r\n", "\n").strip()
        if not value:
            if self.required:
                raise InputError("Please answer this question.")
            return None
        if len(value) > MAX_ANSWER_LENGTH:
            raise InputError(f"Please keep this to {MAX_ANSWER_LENGTH:,} characters.")
        if self.kind == "choice":
            if option := self.chosen(value):
                return option
            raise InputError("Please choose one of the answers.")
        return self._read_number(value) if self.kind == "number" else value

    def _read_number(self, value: str) -> str:
        mistake = InputError(f"Please give a whole number from {self.min} to {self.max}.")
        try:
            number = int(value)
        except ValueError:
            raise mistake from None
        if not self.min <= number <= self.max:
            raise mistake
        return str(number)
