"""A finished dog in a few numbers, as the server stores them and a replay checks them."""

from collections.abc import Sequence
from statistics import median_low
from typing import NamedTuple

from teaching.feedback.training import Dog, Feedback


class Outcome(NamedTuple):
    dog: int
    success: bool
    steps: int
    do_nothing_steps: int
    distinct_feedbacks: int
    median_response_ms: int


def outcome(dog: Dog, feedbacks: Sequence[Feedback], response_ms: Sequence[int]) -> Outcome:
    return Outcome(
        dog=dog.number,
        success=dog.trained,
        steps=dog.steps,
        do_nothing_steps=feedbacks.count(None),
        distinct_feedbacks=len(set(feedbacks)),
        median_response_ms=median_low(response_ms),
    )
