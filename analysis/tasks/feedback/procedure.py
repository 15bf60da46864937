"""The dog's task in words: for the Method, and as the table of conditions."""

from collections.abc import Callable, Iterator

from analysis.models.inference import listed
from analysis.report.apa import MISSING, whole
from analysis.report.blocks import Table
from analysis.report.design import varying, without_repeats
from analysis.results.conditions import ConditionFacts
from analysis.results.record import Results
from analysis.wording import counted
from teaching.feedback.garden import HOME
from teaching.feedback.published import CITATION
from teaching.feedback.settings import (
    Condition,
    OwnLearner,
    Planning,
    QLearning,
    Scripted,
    Signaling,
    Traces,
)

SCANNERS = {
    "live": "shown with a preview of each feedback’s effect",
    "after": "shown and updated after each feedback",
    "hidden": "not shown",
}
HO = "Ho et al. (2019)"


def is_in_days(results: Results) -> bool:
    return any(each.settings and each.settings.in_days for each in results.conditions)


def describe_learner(settings: Condition) -> str:
    match learner := settings.learner:
        case QLearning():
            return f"a Q-learner with α = {learner.alpha:g} and γ = {learner.gamma:g}"
        case Signaling():
            prior = " and a state-reward prior" * (learner.prior != "uniform")
            return f"an Action Signaling learner with κ = {learner.kappa:g}{prior}"
        case Traces():
            return (
                f"a Q-learner with traces, α = {learner.alpha:g}, γ = {learner.gamma:g}, "
                f"λ = {learner.decay:g} and initial values of {learner.initial:g}"
            )
        case Planning():
            return (
                f"a model-based learner with α = {learner.alpha:g}, γ = {learner.gamma:g} and "
                f"initial rewards of {learner.initial:g}"
            )
        case Scripted():
            moves = " / ".join(learner.script or ["one move for each dog, in a random order"])
            return f"a script that ignored feedback ({moves})"
        case OwnLearner():
            given = ", ".join(f"{key} = {value}" for key, value in learner.settings.items())
            return f"the custom learner {learner.name}" + (f" with {given}" if given else "")


def _describe_control(settings: Condition) -> str:
    labels = sorted((settings.labels or {}).items(), key=lambda pair: pair[1])
    pairs = [f"“{label}” ({f'{value:g}'.replace('-', '−')})" for label, value in labels]
    worth = listed(pairs) if pairs else ""
    if settings.control == "slider":
        control = "a slider from −1 to 1" + f" marked {worth}" * bool(labels)
    elif any(value == 0 for _, value in labels):
        return f"buttons for {worth}"
    else:
        control = f"buttons for {worth or '−1 and 1'}"
    return f"{control}, or chose “Do nothing”"


def _describe_chance(settings: Condition) -> str:
    others = ", among those that it did not prefer" * (settings.random_moves == "others")
    return f"{settings.epsilon:g}{others}" + ", with nothing to mark it" * (not settings.squirrels)


def _describe_ending(settings: Condition) -> str:
    if days := settings.days:
        return (
            f"lasted {counted(days.count, 'day')}, each from the start to the door or for "
            f"{counted(days.steps, 'step')}, and succeeded if the dog would then go home by target "
            "actions alone"
        )
    return (
        "succeeded once the dog strictly preferred a target action on every tile that had one, and "
        f"failed if it did not within {counted(settings.max_steps, 'step')}"
    )


def describe_garden(settings: Condition) -> str:
    garden = settings.garden.build()
    columns, rows = garden.size
    shape = "corridor" if rows == 1 else f"{columns} × {rows} grid"
    slip = f" where {garden.slip * 100:g}% of moves slipped" if garden.slip else ""
    slip += ", with no moves off it" * (not garden.bumps)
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
    known = [each for each in conditions if each.settings]
    learning = [each for each in known if not isinstance(each.settings.learner, Scripted)]
    source = HO if is_in_days(results) else CITATION
    yield f"The task, based on {source}, was to teach each dog to go home."
    yield f"The dog was {_learners(conditions)}."
    features: list[tuple[str, Callable[[Condition], str], list[ConditionFacts]]] = [
        ("The garden was {}.", describe_garden, known),
        (
            "The dog chose its move at random with probability {}, and otherwise took the action "
            "it valued most.",
            _describe_chance,
            learning,
        ),
        ("After each move the participant gave feedback with {}.", _describe_control, known),
        ("The dog’s values were {}.", lambda each: SCANNERS[each.scanner], learning),
        ("Training {}.", _describe_ending, learning),
    ]
    for sentence, describe, concerned in features:
        if concerned:
            yield sentence.format(varying(concerned, describe))
    if not all(each.settings.show_targets for each in known):
        marked = varying(known, lambda each: "marked" if each.show_targets else "not marked")
        yield f"The target actions were {marked} on screen."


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
            MISSING if isinstance(settings.learner, Scripted) else f"{settings.epsilon:g}",
            whole(settings.max_steps),
        ]
        for each in results.conditions
        if (settings := each.settings)
    ]
    head = ["Condition", "Learner", "Garden", "Scanner", "Control", "ε", "Step limit"]
    title = "Conditions" if results.replayed else "Conditions, as assumed"
    return without_repeats(Table("conditions", title, head, rows, words=5))
