"""Teach a threshold by choosing examples. Two are enough: the nearest card on each side."""

from dataclasses import dataclass
from typing import NamedTuple

from teaching.chance import draw
from teaching.tasks import Column, Nouns, Summary, Task


class Lesson(NamedTuple):
    limit: int  # the biggest ball that the robot can lift
    lifts: int  # the robot knows that it can lift every ball up to this one
    too_big: int  # and none from this one on
    shown: tuple[int, ...] = ()

    @property
    def unsure(self):
        return self.too_big - self.lifts - 1


@dataclass(frozen=True)
class Threshold(Task):
    cards: int = 12
    shows_doubt: bool = True
    max_steps: int = 12

    nouns = Nouns("lesson", "lessons", "learned")
    trial_columns = (Column("unsure", "whole", "Cards that the robot was then still unsure of."),)
    round_columns = (Column("extra", "whole", "Cards shown beyond the two that are enough."),)

    def start(self, seed, round):
        limit = 2 + int(draw(seed, round, 0, "limit") * (self.cards - 3))
        return Lesson(limit, lifts=0, too_big=self.cards + 1)

    def choices(self, lesson):
        return [card for card in range(1, self.cards + 1) if card not in lesson.shown]

    def step(self, lesson, card):
        lesson = lesson._replace(shown=(*lesson.shown, card))
        if card <= lesson.limit:
            return lesson._replace(lifts=max(lesson.lifts, card))
        return lesson._replace(too_big=min(lesson.too_big, card))

    def is_over(self, lesson):
        return lesson.unsure == 0

    def best(self, lesson):
        return lesson.limit if lesson.lifts < lesson.limit else lesson.limit + 1

    def cells(self, before, card, after):
        return {"unsure": after.unsure}

    def summary(self, lesson, cards):
        return Summary(lesson.unsure == 0, cells={"extra": max(len(cards) - 2, 0)})

    def scene(self):
        return {"cards": self.cards}

    def facts(self):
        return {"cards": self.cards, "shows_doubt": self.shows_doubt}

    def view(self, lesson):
        is_shown = self.shows_doubt or self.is_over(lesson)
        mind = {"lifts": lesson.lifts, "too_big": lesson.too_big} if is_shown else None
        return {"limit": lesson.limit, "shown": lesson.shown, "mind": mind}
