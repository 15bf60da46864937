"""Teaching the preconditions of the Taxi domain."""

from teaching.demonstration.taxi.domain import Taxi
from teaching.demonstration.taxi.lessons import baselines, exact_lesson
from teaching.demonstration.taxi.notation import play
from teaching.demonstration.taxi.scoring import Scorer

__all__ = ["Scorer", "Taxi", "baselines", "exact_lesson", "play"]
