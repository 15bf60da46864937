"""Taxi's simulated teachers and its baseline."""

from random import Random

from teaching.demonstration.taxi.optimum import best_action, shortest_lesson
from teaching.demonstration.taxi.task import TaxiTask
from teaching.tasks import machines
from teaching.tasks.machines import LAPSE, Benchmark, lapsing
from teaching.tasks.play import Play, Teacher

TEACHERS = {
    "optimal": "Gives an exact shortest lesson.",
    "noisy": f"The same, but presses any button on {LAPSE:.0%} of steps, and plans afresh.",
    "driver": "Only does the job: takes the passenger from stop to stop, and never fails.",
    "random": "Presses any button, each as likely.",
    "mixed": "A population: each participant is one of the others.",
}
MIXTURE = {"optimal": 1, "noisy": 5, "driver": 3, "random": 1}


def pick(name: str, task: TaxiTask, rng: Random) -> str:
    return rng.choices(list(MIXTURE), list(MIXTURE.values()))[0] if name == "mixed" else name


def make_teacher(name: str, task: TaxiTask, rng: Random) -> Teacher:
    def optimal(play: Play) -> str:
        return best_action(task, play.state)

    own = {"optimal": optimal, "noisy": lapsing(optimal, rng), "driver": _driver(task, rng)}
    return own.get(name) or machines.make_teacher(name, task, rng)


def _driver(task: TaxiTask, rng: Random) -> Teacher:
    stops = task.taxi.landmarks

    def drive(play: Play) -> str:
        (x, y), passenger = play.state.place
        stop, verb = passenger, "pickup"
        if passenger == "taxi":
            fares = sum(answer.startswith("pickup") for answer in play.answers)
            stop, verb = list(stops)[fares % 2], "dropoff"
        to_x, to_y = stops[stop]
        ways = {"left": x > to_x, "right": x < to_x, "down": y > to_y, "up": y < to_y}
        nearer = [way for way, helps in ways.items() if helps]
        return rng.choice(nearer) if nearer else f"{verb}(P,{stop})"

    return drive


def benchmark(task: TaxiTask) -> Benchmark:
    steps = len(list(shortest_lesson(task))) - 1
    fits = steps <= task.max_steps
    wording = f"shortest lesson {steps} steps (exact)"
    return Benchmark("exact teacher", float(fits), min(steps, task.max_steps), wording=wording)
