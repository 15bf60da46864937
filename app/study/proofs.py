"""Everything that some participant would read, to look through before anyone does."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from app.study import pauses
from app.study.markdown import BLANK, pictures_in
from app.study.own_code.client import served_task
from app.study.pauses import Pause
from app.study.rendering import Facts, condition_facts, fill, pages
from app.study.schema import Study
from teaching.errors import InputError
from teaching.tasks.play import begin, taught


class Proofs(NamedTuple):
    texts: list[str]
    """Markdown, filled in."""
    lines: list[str]
    """The questions' wording."""


@lru_cache(maxsize=8)
def proofs(study: Study) -> Proofs:
    """It raises for a fault in any text or question."""
    texts = [fill(study.texts.consent, study.facts, "the consent form")]
    questions: list[Any] = []
    for name in study.levels:
        facts, asked = condition_facts(study, name), pages(study, name)
        _require_levels_unhidden(study, study.levels[name], facts)
        texts += [
            fill(text, facts, name) for text in (study.texts.instructions, study.texts.debrief)
        ]
        questions += [*asked.intake, *asked.quiz, *asked.survey]
    for pause in sample_pauses(study):
        texts.append(pause.text(study))
        questions += pause.questions(study)
    lines = (line for question in questions for line in question.wording)
    return Proofs(list(dict.fromkeys(texts)), list(dict.fromkeys(lines)))


def _require_levels_unhidden(study: Study, levels: dict[str, str], facts: Facts) -> None:
    """A fact hides a factor of its name, so a test for one of the levels would never hold."""
    for factor, level in levels.items():
        test = rf"\b{factor} *(==|!=|in|not in)[^%}}]{{0,100}}?[\"']{re.escape(level)}\\?[\"']"
        if facts[factor] != level and re.search(test, study.document):
            raise InputError(
                f"A text compares `{factor}` with the level {level}, but there `{factor}` is the "
                f"fact {facts[factor]!r}. Give the factor another name."
            )


def blanks(study: Study) -> list[str]:
    """The blanks that some participant would see. One in a branch that nobody takes is not."""
    texts, lines = proofs(study)
    everything = [study.name, study.contact, *texts, *lines]
    found = (" ".join(blank.split()) for text in everything for blank in BLANK.findall(text))
    return list(dict.fromkeys(found))


def picture_names(study: Study) -> list[str]:
    return sorted({name for text in proofs(study).texts for name in pictures_in(text)})


def sample_pauses(study: Study) -> Iterator[Pause]:
    """Each page between blocks; and ratings after each round, at each moment, in each condition.

    Not every combination of those, which would be thousands.
    """
    if not (study.ratings or study.texts.between):
        return
    schedules = [study.schedule(c.name, order) for c in study.cells for order in study.orders]
    if study.texts.between and schedules[0][0].block == schedules[0][-1].block:
        raise InputError("`texts.between` needs blocks: add `practice`, or a factor with `within`.")
    moments = {name: list(_moments(study, name)) for name in study.levels if study.ratings}
    for schedule in schedules:
        for round in schedule if study.texts.between else ():
            yield from pauses.between(study, schedule, round)
    met = set()
    for schedule in schedules if study.ratings else ():
        for place, round in enumerate(schedule[study.practice_rounds :]):
            is_at_an_end = place % study.rounds in (0, study.rounds - 1)
            if round not in met and (is_at_an_end or schedule is schedules[0]):
                met.add(round)
                for moment in moments[round.condition][-2 if place else 0 :]:
                    yield pauses.rating(study, schedule, round, *moment)


def _moments(study: Study, condition: str) -> Iterator[tuple[int, bool | None, Any]]:
    """The steps, success and facts at each pause of a sample round, which ends both ways."""
    task = served_task(study, condition)
    for play in taught(begin(task, seed=0), lambda play: task.choices(play.state)[0]):
        facts = task.pause(play.state) if play.steps else None
        if play.is_over:
            yield from ((play.steps, success, facts or {}) for success in (False, True))
        elif facts is not None:
            yield play.steps, None, facts
