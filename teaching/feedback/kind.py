"""Training a dog by reward and punishment, as a kind of task."""

from collections.abc import Mapping

from teaching.errors import InputError
from teaching.feedback.settings import PAPER_CONDITIONS, STRONGEST, Condition, StudyWide
from teaching.feedback.training import Feedback
from teaching.tasks.columns import Column
from teaching.tasks.interface import Cells, Nouns
from teaching.tasks.kinds import Keys, Kind

TRIAL_COLUMNS = (
    Column("tile", "whole", "Where the dog moved from: tiles count from 0, row by row."),
    Column(
        "action",
        "choice",
        "The action that the dog chose.",
        choices=("left", "right", "up", "down"),
    ),
    Column("next_tile", "whole", "Where the dog then stands: the start, after going home."),
    Column("went_home", "flag", "The move went through the door."),
    Column("squirrel", "flag", "The action was drawn at random, as a squirrel shows by default."),
    Column("slipped", "flag", "The dog slipped, and moved another way than it chose."),
    Column("feedback", "number", 'The feedback: 0 for "Do nothing".', -STRONGEST, STRONGEST),
    Column("do_nothing", "flag", 'The response was "Do nothing", and not a slider set to 0.'),
)


def _feedback_in(cells: Cells) -> Feedback:
    if cells["do_nothing"] and cells["feedback"]:
        raise InputError(f"do_nothing is 1, but feedback is {cells['feedback']}")
    feedback: Feedback = None if cells["do_nothing"] else cells["feedback"]
    return feedback


def _file_defaults(facts: Mapping[str, object]) -> dict[str, object]:
    return {"probability_scale": "linear"} if facts["probabilities"] else {}


KIND = Kind(
    id="feedback-v1",
    title="Train a dog",
    nouns=Nouns("dog", "dogs", "trained"),
    condition=Condition,
    trial_columns=TRIAL_COLUMNS,
    rounds=3,
    conditions=tuple({"name": each.name, "learner": each.learner} for each in PAPER_CONDITIONS),
    study_wide=StudyWide,
    keys=Keys("dog", "dogs", "feedback"),
    fastest_step_ms=250,
    answer_in=_feedback_in,
    file_defaults=_file_defaults,
    pitch="Train a simulated dog by rewarding and punishing its moves.",
    paid_for=("each dog that you train", "each step that you have left when a dog is trained"),
    machines="teaching.feedback.machines",
)
