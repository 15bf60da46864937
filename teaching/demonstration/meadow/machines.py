"""The meadow's simulated teachers, and its baseline. In training, each knows the rule."""

from random import Random
from statistics import fmean

from teaching.demonstration.meadow.kind import MeadowCondition
from teaching.demonstration.meadow.observer import action_values
from teaching.demonstration.meadow.showing import best_showing
from teaching.demonstration.meadow.task import MeadowTask
from teaching.demonstration.meadow.world import MOVES, RULES
from teaching.tasks.machines import LAPSE, Benchmark, Expected, lapsing
from teaching.tasks.play import Play, Teacher, begin, taught

SHOWING_STEPS = 13
TEACHERS = {
    "optimal": f"Walks the best showing of at most {SHOWING_STEPS} steps, whatever the aim.",
    "noisy": f"The same, but strays on {LAPSE:.0%} of steps, and then turns back.",
    "doer": "Only does the task, by a best route for the points.",
    "as-asked": "The optimal teacher where the aim is to show, and otherwise the doer.",
    "random": "Makes any move that can be made, each as likely.",
    "mixed": "A population: each participant is one of the others, and most do as asked.",
}
MIXTURE = {"as-asked": 12, "doer": 4, "noisy": 2, "optimal": 1, "random": 1}
_BACK = dict(zip("UDLR", "DURL", strict=True))


def pick(name: str, task: MeadowTask, rng: Random) -> str:
    return rng.choices(list(MIXTURE), list(MIXTURE.values()))[0] if name == "mixed" else name


def make_teacher(name: str, task: MeadowTask, rng: Random) -> Teacher:
    def do(play: Play) -> str:
        return rng.choice(_best_for_points(play))

    def show(play: Play) -> str:
        best = best_showing(play.state.rule, min(SHOWING_STEPS, task.max_steps))
        return _along(best.route, play.state.route) if best and not task.training else do(play)

    teachers: dict[str, Teacher] = {
        "optimal": show,
        "noisy": lapsing(show, rng),
        "doer": do,
        "as-asked": show if task.aim == "show" else do,
        "random": lapsing(do, rng, 1),
    }
    return teachers[name]


def benchmark(task: MeadowTask) -> Benchmark:
    """Showing has no best length, so steps are set against those that the points alone call for."""
    ends = [
        list(taught(begin(task, 0, number), lambda play: _best_for_points(play)[0]))[-1]
        for number in range(1, len(RULES) + 1)
    ]
    summaries = [task.summary(end.state, end.answers) for end in ends]
    return Benchmark(
        "direct walker",
        fmean(each.success for each in summaries),
        fmean(end.steps for end in ends),
        score=fmean(each.score or 0 for each in summaries),
    )


def expected(condition: MeadowCondition) -> Expected:
    mean = {"do": 0.426, "show": 0.624}[condition.aim]
    return Expected("belief", mean, 0.073, 0.289, "belief, from the routes of Ho et al., 2021")


def _best_for_points(play: Play) -> list[str]:
    values = action_values(play.state.meadow, play.state.rule)[play.state.tile]
    return [MOVES[move] for move, value in values.items() if value == max(values.values())]


def _along(plan: str, walked: str) -> str:
    """The plan's next move, once any stray ones are undone."""
    for move in walked:
        plan = plan[1:] if move == plan[0] else _BACK[move] + plan
    return MOVES[plan[0]]
