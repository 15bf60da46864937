"""Questions as a study file states them, and how an answer to each is read."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from analysis.dataset.questions import SEPARATOR, is_right
from app.language import t
from teaching.errors import InputError
from teaching.settings import Settings, added

MAX_ANSWER_LENGTH = 5000
MAX_QUESTIONS = 100
MAX_POINTS = 11

Line = Annotated[str, Field(min_length=1, max_length=1000)]
Lines = Annotated[tuple[Line, ...], Field(max_length=50)]
Id = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,39}$")]

KEYS_BY_KIND = {
    "options": ("choice", "several"),
    "labels": ("scale", "matrix", "slider"),
    "rows": ("matrix",),
    "shuffle": ("choice", "several", "matrix"),
    "answer": ("choice", "several", "scale", "slider", "number"),
}


class Question(Settings):
    id: Id
    prompt: Line
    options: Lines = ()
    option_ids: Lines = added(())
    """What is stored for each option, where that is not its wording."""
    shuffle: bool = added(False)
    when: Line | None = None
    """A Jinja expression over the condition's facts. The question is asked only where it holds."""

    @model_validator(mode="before")
    @classmethod
    def _keep_the_order_of_options(cls, given: Any) -> Any:
        # A stored study has its keys sorted, so a table of options is kept as two lists.
        if isinstance(given, dict) and isinstance(options := given.get("options"), dict):
            return given | {"options": list(options.values()), "option_ids": list(options)}
        return given

    @model_validator(mode="after")
    def _each_option_has_an_id(self) -> Self:
        if len(set(self.option_ids)) not in (0, len(self.options)):
            raise InputError('Give options their IDs in one table: { yes = "Yes", no = "No" }.')
        return self

    @property
    def values(self) -> tuple[str, ...]:
        """What is stored for each option."""
        return self.option_ids or self.options

    @property
    def wording(self) -> tuple[str, ...]:
        return (self.prompt, *self.options)

    def chosen(self, number: str) -> str | None:
        """The value that a form names by its number."""
        return {str(place): value for place, value in enumerate(self.values)}.get(number)


class QuizQuestion(Question):
    answer: Line

    @model_validator(mode="after")
    def _has_one_right_option(self) -> Self:
        if len(self.options) < 2:
            raise InputError("A quiz question needs at least two `options`.")
        if self.values.count(self.answer) != 1:
            which = "IDs of the `options`" if self.option_ids else "`options`"
            raise InputError(f"The answer {self.answer!r} must be exactly one of the {which}.")
        return self


class SurveyQuestion(Question):
    """Any question outside the quiz: before the task, after a round, or at the end."""

    kind: Literal["choice", "several", "scale", "matrix", "slider", "number", "text"] = "choice"
    required: bool = False
    demographic: bool = False
    """A public export coarsens these answers."""
    min: int = 0
    max: int = 120
    labels: Annotated[tuple[Line, ...], Field(max_length=MAX_POINTS)] = added(())
    """Spread evenly from `min` to `max`."""
    rows: Annotated[dict[Id, Line], Field(max_length=50)] = added({})
    row: tuple[Id, Line] | None = added(None)
    """A matrix is kept as a scale for each row, which has the matrix's ID and its own wording."""
    answer: str | int | tuple[str, ...] | None = added(None)
    """The right answer, which makes the question an attention check."""

    @model_validator(mode="before")
    @classmethod
    def _usual_ranges(cls, given: Any) -> Any:
        match given:
            case {"kind": "slider"}:
                return {"max": 100} | given
            case {"kind": "scale" | "matrix"} if isinstance(low := given.get("min", 1), int):
                labels = given.get("labels")
                points = len(labels) if isinstance(labels, list) and len(labels) > 3 else 5
                return {"min": low, "max": low + points - 1} | given
        return given

    @model_validator(mode="after")
    def _keys_suit_the_kind(self) -> Self:
        if self.kind in KEYS_BY_KIND["options"] and len(self.options) < 2:
            raise InputError('A choice needs at least two `options`; or set kind = "text".')
        for key, kinds in KEYS_BY_KIND.items():
            is_set = getattr(self, key) != type(self).model_fields[key].default
            if is_set and ("matrix" if self.row else self.kind) not in kinds:
                raise InputError(f"A {self.kind} question takes no `{key}`.")
        if self.min > self.max:
            raise InputError(f"`min` ({self.min}) is above `max` ({self.max}).")
        if self.kind == "matrix" and not self.rows:
            raise InputError('A matrix needs `rows`, as in { fair = "It was fair" }.')
        if self.kind == "several" and any(SEPARATOR.strip() in value for value in self.values):
            raise InputError("A | stands between the answers in the data, so no option has one.")
        return self

    @model_validator(mode="after")
    def _labels_fall_on_points(self) -> Self:
        if self.kind not in KEYS_BY_KIND["labels"]:
            return self
        steps, gaps = self.max - self.min, len(self.labels) - 1
        if not steps or (self.kind != "slider" and steps >= MAX_POINTS):
            raise InputError(
                f'A scale has 2 to {MAX_POINTS} points. Change `max`, or set kind = "slider".'
            )
        if not gaps or (gaps > 0 and self.kind != "slider" and steps % gaps):
            raise InputError(
                f"The `labels` do not spread evenly from {self.min} to {self.max}. "
                "Label both ends, or every point."
            )
        return self

    @model_validator(mode="after")
    def _the_right_answer_can_be_given(self) -> Self:
        possible = self.values or range(self.min, self.max + 1)
        is_single = len(self.right) == 1 or self.kind == "several"
        can_be_given = self.right and is_single and all(each in possible for each in self.right)
        if self.is_check and not can_be_given:
            allowed = ", ".join(self.values) or f"a whole number from {self.min} to {self.max}"
            raise InputError(f"Nobody can give the `answer` {self.answer!r}. Use: {allowed}.")
        return self

    @property
    def wording(self) -> tuple[str, ...]:
        return (*super().wording, *self.labels, *(self.row or ())[1:])

    @property
    def is_check(self) -> bool:
        return self.answer is not None

    @property
    def is_required(self) -> bool:
        return self.required or self.is_check

    @property
    def right(self) -> tuple[object, ...]:
        return self.answer if isinstance(self.answer, tuple) else (self.answer,)

    @property
    def points(self) -> dict[int, str]:
        """A scale's numbers, each with its label or none."""
        numbers = range(self.min, self.max + 1)
        every = (len(numbers) - 1) // (len(self.labels) - 1) if self.labels else 1
        return dict.fromkeys(numbers, "") | dict(zip(numbers[::every], self.labels, strict=False))

    def mark(self, answer: str) -> bool | None:
        """Whether an attention check was passed."""
        return is_right(answer, self.answer) if self.is_check else None

    def read(self, fields: Sequence[str]) -> str | None:
        """The answer to store for a form's values, or `None` for an optional one left blank."""
        # PostgreSQL cannot store a NUL, and browsers send each line break as two characters.
        given = [each.replace("\0", "").replace("\r\n", "\n").strip() for each in fields]
        given = list(filter(None, given))[: None if self.kind == "several" else 1]
        if not given:
            if self.is_required:
                raise InputError(t("Please answer this question."))
            return None
        if len(given[0]) > MAX_ANSWER_LENGTH:
            raise InputError(t("Please keep this to {most} characters.", most=MAX_ANSWER_LENGTH))
        if self.options:
            chosen = set(map(self.chosen, given))
            if None in chosen:
                raise InputError(t("Please choose one of the answers."))
            return SEPARATOR.join(each for each in dict.fromkeys(self.values) if each in chosen)
        return given[0] if self.kind == "text" else self._read_number(given[0])

    def _read_number(self, value: str) -> str:
        low, high = str(self.min), str(self.max)
        mistake = t("Please give a whole number from {low} to {high}.", low=low, high=high)
        try:
            number = int(value)
        except ValueError:
            raise InputError(mistake) from None
        if not self.min <= number <= self.max:
            raise InputError(mistake)
        return str(number)


def _a_scale_for_each_row(questions: tuple[SurveyQuestion, ...]) -> tuple[SurveyQuestion, ...]:
    flat = []
    for question in questions:
        flat += [_row(question, *row) for row in question.rows.items()] or [question]
    if len(flat) > MAX_QUESTIONS:
        raise InputError(f"With each row of a matrix, there may be {MAX_QUESTIONS} questions.")
    return tuple(flat)


def _row(matrix: SurveyQuestion, name: str, wording: str) -> SurveyQuestion:
    name = f"{matrix.id}_{name}"
    if len(name) > 40:
        raise InputError(f"A row is stored as {name}, which is over 40 characters. Shorten it.")
    changes = {"id": name, "kind": "scale", "rows": {}, "row": (matrix.id, wording)}
    return matrix.model_copy(update=changes)


Questions = Annotated[
    tuple[SurveyQuestion, ...],
    Field(max_length=MAX_QUESTIONS),
    AfterValidator(_a_scale_for_each_row),
]
