"""The dog's task in words: for the Method, and as the table of conditions."""

from collections.abc import Callable, Iterator

from analysis.models.inference import listed
from analysis.report.apa import whole
from analysis.report.blocks import Table
from analysis.report.design import varying
from analysis.results.conditions import ConditionFacts
from analysis.results.record import Results
from analysis.wording import counted
from teaching.feedback.garden import HOME
from teaching.feedback.published import CITATION
from teaching.feedback.settings import Condition, OwnLearner, QLearning

SCANNERS = {
    "live": "shown, with a live preview of each feedback’s effect",
    "after": "shown, and updated after each feedback",
    "hidden": "hidden",
}
CONTROLS = {"slider": "a slider from −1 to 1", "buttons": "buttons for −1 and 1"}


def describe_learner(settings: Condition) -> str:
    learner = settings.learner
    if isinstance(learner, QLearning):
        return f"a Q-learner with α = {learner.alpha:g} and γ = {learner.gamma:g}"
    if isinstance(learner, OwnLearner):
        given = ", ".join(f"{key} = {value}" for key, value in learner.settings.items())
        return f"the custom learner {learner.name}" + (f" with {given}" if given else "")
    return f"an Action Signaling learner with κ = {learner.kappa:g}"


def describe_garden(settings: Condition) -> str:
    garden = settings.garden.build()
    columns, rows = garden.size
    shape = "corridor" if rows == 1 else f"{columns} × {rows} grid"
    slip = f" where {garden.slip * 100:g}% of moves slipped" if garden.slip else ""
    if drawing := settings.garden.drawing:
        lines = " / ".join(" ".join(line.split()) for line in drawing.strip().splitlines())
        targets = sum(map(bool, garden.targets))
        layout = f" with a target action on {targets} (“{lines}” in Pawlab’s notation)"
    else:
        usual = HOME in garden.moves[garden.start]
        layout = "" if usual else f" with the start on tile {garden.start + 1} from the left"
    return f"a {shape} of {counted(len(garden.tiles), 'tile')}{layout}{slip}"


def procedure_sentences(results: Results) -> Iterator[str]:
    conditions = results.conditions
    yield f"The task, based on {CITATION}, was to teach each dog to go home."
    yield f"The dog was {_learners(conditions)}."
    features: dict[str, Callable[[Condition], str]] = {
        "The garden was {}.": describe_garden,
        "The dog chose its move at random with probability {}, and otherwise took the action it "
        "valued most.": lambda each: f"{each.epsilon:g}",
        "After each move the participant gave feedback with {}, or chose “Do nothing”.": (
            lambda each: CONTROLS[each.control]
        ),
        "The dog’s values were {}.": lambda each: SCANNERS[each.scanner],
        "Training succeeded once the dog strictly preferred a target action on every tile that "
        "had one, and failed if it did not within {}.": lambda each: counted(
            each.max_steps, "step"
        ),
    }
    for sentence, describe in features.items():
        yield sentence.format(varying(conditions, describe))


def _learners(conditions: list[ConditionFacts]) -> str:
    """The paper's learners in brief, since their labels already tell them apart."""
    learners = [each.settings.learner for each in conditions if each.settings]
    q_learners = [learner for learner in learners if isinstance(learner, QLearning)]
    if not q_learners or any(
        each.label == each.name or len(each.levels) > 1 for each in conditions
    ):
        return varying(conditions, describe_learner)
    gammas = listed(dict.fromkeys(f"{learner.gamma:g}" for learner in q_learners), "or")
    alpha = q_learners[0].alpha
    text = f"a Q-learner with learning rate α = {alpha:g} and discount factor γ = {gammas}"
    others = (
        f", or {describe_learner(x.settings)} (AS)"
        for x in conditions
        if x.settings and x.label == "AS"
    )
    return text + "".join(others)


def conditions_table(results: Results) -> Table:
    rows = [
        [
            each.label + f" ({each.name})" * (each.label != each.name and len(each.levels) < 2),
            describe_learner(settings).split(" ", 1)[1],
            describe_garden(settings).split(" ", 1)[1],
            settings.scanner,
            settings.control,
            f"{settings.epsilon:g}",
            whole(settings.max_steps),
        ]
        for each in results.conditions
        if (settings := each.settings)
    ]
    head = ["Condition", "Learner", "Garden", "Scanner", "Control", "ε", "Step limit"]
    title = "Conditions" if results.replayed else "Conditions, as assumed"
    return Table("conditions", title, head, rows, words=5)
