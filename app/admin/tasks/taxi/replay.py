"""A lesson's replay: each action, what it taught and wasted, and a shortest lesson beside it."""

from collections.abc import Sequence
from typing import cast

from app.admin.tasks.remarks import Remarks, StepColumn
from teaching.demonstration.taxi.optimum import mark, shortest_lesson
from teaching.demonstration.taxi.questions import BY_ID, STOPS
from teaching.demonstration.taxi.task import Lesson, TaxiTask
from teaching.tasks.play import Play

ABOUT_WASTE = (
    "A step's waste is how much longer it made the shortest lesson that begins as this one does."
)


def describe(moments: Sequence[Play]) -> Remarks:
    task, states = _lesson(moments)
    steps = states[1:]
    columns = [
        StepColumn("action", "Action", [_action(str(step.action)) for step in steps]),
        StepColumn("result", "Result", ["worked" if step.worked else "failed" for step in steps]),
        StepColumn("settled", "Taught", [str(len(step.settled) or "") for step in steps], True),
    ]
    # Also where the condition hid the robot's cards, since a researcher may reveal them.
    return Remarks(columns, data={"robot": task.robot(), "minds": list(map(task.mind, states))})


def review(moments: Sequence[Play]) -> Remarks:
    task, states = _lesson(moments)
    marks = mark(task, states)
    waste = StepColumn("waste", "Waste", list(map(str, marks.waste)), True, "Waste")
    total = f"{sum(marks.waste)} wasted; the shortest lesson has {marks.exact_steps}"
    note = ABOUT_WASTE
    if untaught := [str(each) for name, each in BY_ID.items() if name in states[-1].untaught]:
        note += f" Not shown: {'; '.join(untaught)}. Steps needed to finish: {marks.steps_left}."
    shortest = [task.view(state) | {"mind": None} for state in shortest_lesson(task)]
    return Remarks([waste], total, note, {"waste": marks.waste, "shortest": shortest})


def _lesson(moments: Sequence[Play]) -> tuple[TaxiTask, list[Lesson]]:
    return cast(TaxiTask, moments[0].task), [moment.state for moment in moments]


def _action(spelled: str) -> str:
    for stop, name in STOPS.items():
        spelled = spelled.replace(f"(P,{stop})", f" at {name}")
    return spelled
