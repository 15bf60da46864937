"""The pages that hold up a run: questions before it or between rounds, and word of a new block.

The step that brings a pause stores it with the person, and no step is taken until it is passed.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import orjson

from app.study.own_code.client import OwnCodeError
from app.study.questions import SurveyQuestion
from app.study.rendering import ask, condition_facts, fill, pages
from app.study.schema import Study
from teaching.errors import InputError
from teaching.tasks.design import Round
from teaching.tasks.play import Play


class Pause(NamedTuple):
    page: Literal["intake", "ratings", "between"]
    condition: str
    round: int = 0
    step: int = 0
    facts: dict[str, Any] | None = None
    """What its texts may use, beside the condition's facts."""

    @property
    def place(self) -> str:
        """Tells a form from that of an earlier pause, and gives away no condition."""
        return f"{self.round}.{self.step}"

    def questions(self, study: Study) -> tuple[SurveyQuestion, ...]:
        if self.page == "ratings":
            return _ratings(study, self.condition, orjson.dumps(self.facts))
        return pages(study, self.condition).intake if self.page == "intake" else ()

    def text(self, study: Study) -> str:
        """Markdown."""
        text = study.texts.between if self.page == "between" else ""
        return fill(text, self.all_facts(study), "the text between blocks").strip()

    def has_content(self, study: Study) -> bool:
        return bool(self.questions(study) or self.text(study))

    def all_facts(self, study: Study) -> dict[str, object]:
        return condition_facts(study, self.condition) | (self.facts or {})


@lru_cache(maxsize=4096)
def _ratings(study: Study, condition: str, facts: bytes) -> tuple[SurveyQuestion, ...]:
    return ask(study.ratings, condition_facts(study, condition) | (orjson.loads(facts) or {}))


def before_the_task(study: Study, first: Round) -> list[Pause]:
    intake = Pause("intake", first.condition)
    return [intake] if study.intake and intake.has_content(study) else []


def after_step(
    study: Study, schedule: Sequence[Round], play: Play, success: bool | None
) -> list[Pause]:
    """`success` is `None` while the round goes on."""
    round, due = schedule[play.round - 1], []
    if study.ratings and not round.practice:
        facts = play.task.pause(play.state)
        if facts is not None or play.is_over:
            due.append(rating(study, schedule, round, play.steps, success, facts or {}))
    if play.is_over and study.texts.between:
        due += between(study, schedule, round)
    try:
        return [pause for pause in due if pause.has_content(study)]
    except InputError as error:
        raise OwnCodeError(str(error)) from error


def rating(
    study: Study,
    schedule: Sequence[Round],
    round: Round,
    steps: int,
    success: bool | None,
    own_facts: Any,
) -> Pause:
    number = round.number - study.practice_rounds
    facts = {
        "round": number,
        "rounds": len(schedule) - study.practice_rounds,
        "block": round.block,
        "last_of_block": success is not None and number % study.rounds == 0,
        "over": success is not None,
        "success": bool(success),
        "steps": steps,
    }
    return Pause("ratings", round.condition, round.number, steps, facts | dict(own_facts))


def between(study: Study, schedule: Sequence[Round], ended: Round) -> list[Pause]:
    """The page that leads from this round into a new block, if one follows."""
    return [
        Pause("between", onward.condition, onward.number, 0, _of_block(study, schedule, ended))
        for onward in schedule[ended.number : ended.number + 1]
        if onward.block != ended.block
    ]


def dump(pauses: Sequence[Pause]) -> str | None:
    return orjson.dumps(list(map(tuple, pauses))).decode() if pauses else None


def load(stored: str | None) -> list[Pause]:
    return [Pause(*each) for each in orjson.loads(stored or "[]")]


def _of_block(study: Study, schedule: Sequence[Round], ended: Round) -> dict[str, Any]:
    before = study.levels[ended.condition]
    return {"block": ended.block + 1, "blocks": schedule[-1].block, "before": before}
