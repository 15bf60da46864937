"""The process that works out baselines and replays: one line of JSON in, and one out.

They need numpy and can take seconds, which the process that serves participants cannot spare.
"""

import sys
from functools import lru_cache
from typing import Any

import orjson

from app.admin.calculator.client import give_way
from app.participant.views import move_view
from teaching.errors import InputError
from teaching.feedback.baselines import baseline
from teaching.feedback.decisions import review
from teaching.feedback.optimum.teacher import why_not_exact
from teaching.feedback.regret import score_steps
from teaching.feedback.scanner import scan
from teaching.feedback.settings import Condition
from teaching.feedback.training import DogTask, Feedback, new_dog

BASELINE_FIELDS = (
    *("steps", "steps_interval", "success", "success_interval", "published_steps"),
    *("exact", "teacher", "reason", "dogs"),
)


def describe_baseline(task: DogTask) -> dict[str, Any]:
    return {name: getattr(baseline(task), name) for name in BASELINE_FIELDS}


def replay(
    task: DogTask, seed: int, number: int, responses: list[tuple[Feedback, int]], since: int
) -> dict[str, Any]:
    """One dog's steps after the first `since`, with the scanner before and after each."""
    dogs = [new_dog(task, seed, number)]
    for feedback, _ in responses:
        dogs.append(dogs[-1].respond(feedback))
    moves = [dog.move for dog in dogs if dog.move]
    reason = why_not_exact(task)
    answered = [(move, feedback) for move, (feedback, _) in zip(moves, responses, strict=False)]
    scores = [] if reason else score_steps(task, review(task, answered))
    steps = [
        {
            "move": move_view(dogs[index], "hidden"),
            "feedback": responses[index][0],
            "response_ms": responses[index][1],
            "score": None if reason else scores[index]._asdict(),
        }
        for index in range(since, len(responses))
    ]
    return {
        "steps": steps,
        "scans": [scan(task.learner, dog.mind) for dog in dogs[since:]],
        "awaiting": move_view(dogs[-1], "hidden") if dogs[-1].move else None,
        "trained": dogs[-1].trained,
        "no_regret": reason,
    }


@lru_cache(maxsize=128)
def _build(description: str) -> DogTask:
    condition, code = orjson.loads(description)
    return Condition.model_validate(condition).build(code)


def answer(question: str, task: str, arguments: dict[str, Any]) -> dict[str, Any]:
    try:
        if question == "baseline":
            return {"answer": describe_baseline(_build(task))}
        return {"answer": replay(_build(task), **arguments)}
    except InputError as error:
        return {"error": str(error)}


def main() -> None:
    give_way(5)
    # A researcher's own learner may print.
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    for line in sys.stdin.buffer:
        answers.write(orjson.dumps(answer(*orjson.loads(line)), option=orjson.OPT_APPEND_NEWLINE))
        answers.flush()


if __name__ == "__main__":
    main()
