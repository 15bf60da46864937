"""Questions as a stored study has them, and what must hold of their answers."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from teaching.chance import shuffled

if TYPE_CHECKING:
    from analysis.dataset.model import StudySettings

SEPARATOR = " | "
"""Between the options of an answer that has several."""

Question = Mapping[str, Any]


def values_of(question: Question) -> list[str]:
    """What is stored for each option."""
    return list(question.get("option_ids") or question["options"])


def demographic_questions(studies: Iterable["StudySettings"]) -> set[str]:
    """Marking a question in any version protects its answers in all of them."""
    asked = (each for study in studies for each in (study.survey | study.ratings).values())
    return {each["id"] for each in asked if each["demographic"]}


def shuffled_order(count: int, seed: int, name: str) -> list[int]:
    """A person's order of a question's options or rows, from 0."""
    return shuffled(range(count), seed, 0, f"order of {name}")


def spell_order(order: Sequence[int]) -> str:
    return " ".join(str(place + 1) for place in order)


def is_right(answer: str, right: Any) -> bool:
    """`right` is an attention check's option, options or number."""
    if isinstance(right, list | tuple):
        return set(answer.split(SEPARATOR)) == set(right)
    return answer == str(right)


def fault_in(
    row: Mapping[str, Any], asked: Mapping[str, Question], seed: int | None, is_coarse: bool
) -> str | None:
    """Why a row is no answer that the study could have recorded."""
    if (question := asked.get(row["question"])) is None:
        return f"their version of the study has no question {row['question']}"
    if not (is_coarse or _is_possible(row["answer"], question)):
        return f"{row['answer']!r} is no answer to {question['id']}"
    # A text's facts are not filled in here, so an answer that uses them is taken as marked.
    if "answer" in question and not is_coarse and "{" not in str(question["answer"]):
        correct = is_right(row["answer"], question["answer"])
        if row["correct"] != correct:
            return f"correct should be {correct:d}"
    if question.get("shuffle") and seed is not None:
        name = question.get("row", [question["id"]])[0]
        rows = sum(each.get("row", [None])[0] == name for each in asked.values())
        shown = spell_order(shuffled_order(rows or len(question["options"]), seed, name))
        if row["shown"] != shown:
            return f"shown should be {shown}"
    return None


def _is_possible(answer: str, question: Question) -> bool:
    if values := values_of(question):
        chosen = answer.split(SEPARATOR) if question["kind"] == "several" else [answer]
        return any("{" in value for value in values) or set(chosen) <= set(values)
    is_number = answer.removeprefix("-").isdecimal() and len(answer) < 30
    is_within = is_number and question["min"] <= int(answer) <= question["max"]
    return bool(is_within or question["kind"] == "text")
