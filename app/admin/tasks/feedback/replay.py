"""A dog's replay: each move and feedback, the scanner, and the optimal feedback if known."""

from collections.abc import Sequence

from app.admin.tasks.remarks import Remarks, StepColumn
from teaching.feedback.days import DaysTask
from teaching.feedback.decisions import review as decisions
from teaching.feedback.garden import Garden, Move
from teaching.feedback.optimum.teacher import why_not_exact
from teaching.feedback.regret import score_steps
from teaching.feedback.scanner import scan
from teaching.feedback.training import DogTask, Feedback
from teaching.tasks.play import Play

ABOUT_REGRET = (
    "Regret is the expected extra steps that a feedback cost against the best within reach. "
    "Many feedbacks can be equally good, and the optimal one shown is a gentle one."
)


def describe(moments: Sequence[Play]) -> Remarks:
    task, moves, given = _lesson(moments)
    garden = task.garden
    place = "Row, column" if garden.size[1] > 1 else "Tile"
    most = max(map(abs, task.feedbacks))
    columns = [
        StepColumn("place", place, [_place(garden, move) for move in moves]),
        StepColumn("move", "Move", [_move(task, move) for move in moves]),
        StepColumn("marks", f"±{most:g}", [""] * len(moves)),
        StepColumn("given", "Given", list(map(_signed, given)), True, "Feedback"),
    ]
    if isinstance(task, DaysTask):
        columns.insert(0, StepColumn("day", "Day", [str(each.state.day) for each in moments[:-1]]))
    # Also where the condition hid the scanner, since a researcher may reveal it.
    scans = [scan(task.learner, moment.state.mind) for moment in moments]
    return Remarks(columns, data={"scans": scans, "given": given, "most": most})


def review(moments: Sequence[Play]) -> Remarks:
    task, moves, given = _lesson(moments)
    if reason := why_not_exact(task):
        return Remarks(note=f"Optimal feedback and regret are left out. {reason}")
    scores = score_steps(task, decisions(task, list(zip(moves, given, strict=True))))
    optimal, regrets = [s.optimal_feedback for s in scores], [s.regret for s in scores]
    columns = [
        StepColumn("optimal", "Optimal", list(map(_signed, optimal)), True, "Optimal"),
        StepColumn("regret", "Regret", [f"{r:z.2f}" for r in regrets], True, "Regret"),
    ]
    return Remarks(columns, f"Regret {sum(regrets):z.1f} in all", ABOUT_REGRET, optimal)


def _lesson(moments: Sequence[Play]) -> tuple[DogTask, list[Move], tuple[Feedback, ...]]:
    last = moments[-1]
    return last.state.task, [moment.state.move for moment in moments[:-1]], last.answers


def _place(garden: Garden, move: Move) -> str:
    across, down = (each + 1 for each in garden.cells[move.tile])
    return f"{down}, {across}" if garden.size[1] > 1 else str(across)


def _move(task: DogTask, move: Move) -> str:
    chance = " (squirrel)" if task.display.squirrels else " (random)"
    cause = " (slip)" if move.slipped else chance if move.squirrel else ""
    return task.garden.actions[move.action] + cause


def _signed(feedback: Feedback) -> str:
    if feedback is None:
        return "Nothing"
    return f"{feedback:+.2f}".replace("-", "−") if feedback else "0.00"
