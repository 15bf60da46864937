"""A step of each of Ho et al.'s learners against a Q-learner's: learn, move, log row and view."""

import time
import tomllib
from random import Random

from app.study.templates import BUILT_IN
from teaching.feedback.settings import Condition
from teaching.feedback.simulation import lesson
from teaching.feedback.teachers import make_teacher
from teaching.tasks.play import begin, trial_cells, turn_view

TEMPLATE = tomllib.loads((BUILT_IN / "templates/days/study.toml").read_text(encoding="utf-8"))
SHARED = {key: value for key, value in TEMPLATE.items() if key in Condition.model_fields}
CONDITIONS = [{"name": "q-learning"}, *TEMPLATE["conditions"]]
DISPLAYS = {
    "the days template": {},
    "with a live scanner": {"scanner": "live"},
    "and the slider": {"scanner": "live", "control": "slider", "labels": None},
}


def microseconds(condition: Condition, dogs: int) -> float:
    task, rng = condition.build(), Random(0)
    lessons = [list(lesson(task, make_teacher("mixed", task, rng), seed)) for seed in range(dogs)]

    def serve() -> float:
        started = time.process_time()
        for seed, steps in enumerate(lessons):
            play = begin(task, seed)
            for _, feedback in steps:
                before, play = play, play.after(feedback)
                trial_cells(before, play)
                turn_view(play, "dog")
        return time.process_time() - started

    return 1e6 * min(serve() for _ in range(3)) / sum(map(len, lessons))


def main() -> None:
    for title, display in DISPLAYS.items():
        print(f"Microseconds a step, {title}")
        settings = [Condition.model_validate(SHARED | display | each) for each in CONDITIONS]
        times = [microseconds(each, 3 if display else 30) for each in settings]
        for each, took in zip(settings, times, strict=True):
            print(f"  {each.name:<20}{took:8.1f}{took / times[0]:6.1f} x")


if __name__ == "__main__":
    main()
