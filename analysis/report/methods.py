"""The Method paragraphs. They state only what the data set records."""

from collections.abc import Callable, Iterable

from markupsafe import Markup

from analysis.models.inference import listed
from analysis.report.apa import number, stat
from analysis.results.conditions import ConditionFacts
from analysis.results.record import Results
from analysis.wording import counted
from teaching.feedback.garden import HOME
from teaching.feedback.published import CITATION
from teaching.feedback.settings import Condition, OwnLearner, QLearning

EXCLUSIONS = {
    "withdrew": "withdrew",
    "erased": "had their data erased",
    "quiz": "gave up on the quiz",
    "incomplete": "did not finish every dog",
    "error": "had an experiment error (a log that did not replay)",
    "idle": "chose “Do nothing” on more than 90% of their steps",
    "researcher": "had data that the researchers chose to exclude",
}
SCANNERS = {
    "live": "shown, with a live preview of each feedback’s effect",
    "after": "shown, and updated after each feedback",
    "hidden": "hidden",
}
CONTROLS = {"slider": "a slider from −1 to 1", "buttons": "buttons for −1 and 1"}


def paragraph(sentences: Iterable[str]) -> Markup:
    return Markup(" ").join(sentence for sentence in sentences if sentence)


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


def method_paragraphs(results: Results) -> dict[str, Markup]:
    found = {
        "Participants": paragraph(_participants(results)),
        "Design and procedure": paragraph(_procedure(results)),
        "Analysis": paragraph(_analysis(results)),
    }
    return {title: text for title, text in found.items() if text}


def _participants(results: Results) -> Iterable[str]:
    flow = results.flow.sum(numeric_only=True).astype(int)
    if results.simulated:
        yield "The participants were simulated; no people took part."
    elif results.test_runs:
        yield "The data include test runs (previews and bots), which are not real participants."
    noun = "simulated participant" if results.simulated else "participant"
    yield from results.selection
    opening = "That left" if results.selection else "The data set held"
    yield f"{opening} {counted(flow['assigned'], noun)}."
    why = EXCLUSIONS if results.replayed else {"researcher": "had been marked for exclusion"}
    if reasons := [f"{flow[key]:,} who {text}" for key, text in why.items() if flow[key]]:
        yield f"We excluded {listed(reasons)}."
    sizes = [
        f"{row['participants']:,} for {results.labels[row['condition']]}"
        for row in results.outcomes.to_dict("records")
    ]
    yield (
        f"We analysed {counted(len(results.dogs), 'training session')} from "
        f"{counted(flow['analysed'], noun)}{f' ({listed(sizes)})' if len(sizes) > 1 else ''}."
    )
    # Answers to a question that was reworded are not pooled, and the Survey section has each.
    ages = [answers for answers in results.survey if answers.question == "age"]
    if len(ages) == 1 and ages[0].numbers.get("std") is not None:
        mean, spread = (number(ages[0].numbers[key], 1) for key in ("mean", "std"))
        text = Markup("Of these, {:,} gave their age ({}, {}).")
        yield text.format(ages[0].answered, stat("M", mean), stat("SD", spread))
    yield from results.history


def _procedure(results: Results) -> Iterable[str]:
    # A bare table does not record the task, and a method section must not guess at it.
    if not results.replayed or results.dogs.empty:
        return
    conditions = results.conditions
    taught = sorted(set(results.participants["dogs"].dropna()))
    dogs = counted(taught[0], "dog") if len(taught) == 1 else f"{taught[0]} to {taught[-1]} dogs"
    groups = f", in one of {len(conditions)} conditions" if len(conditions) > 1 else ""
    yield f"Each participant taught {dogs} to go home{groups}, in a task based on {CITATION}."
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
        yield sentence.format(_varying(conditions, describe))


def _learners(conditions: list[ConditionFacts]) -> str:
    """The paper's learners in brief, since their labels already tell them apart."""
    learners = [each.settings.learner for each in conditions if each.settings]
    q_learners = [learner for learner in learners if isinstance(learner, QLearning)]
    if not q_learners or any(each.label == each.name for each in conditions):
        return _varying(conditions, describe_learner)
    gammas = listed(dict.fromkeys(f"{learner.gamma:g}" for learner in q_learners), "or")
    alpha = q_learners[0].alpha
    text = f"a Q-learner with learning rate α = {alpha:g} and discount factor γ = {gammas}"
    others = (
        f", or {describe_learner(x.settings)} (AS)"
        for x in conditions
        if x.settings and x.label == "AS"
    )
    return text + "".join(others)


def _varying(conditions: list[ConditionFacts], describe: Callable[[Condition], str]) -> str:
    """One description if every condition shares it, or else each with its conditions."""
    users: dict[str, list[str]] = {}
    for each in conditions:
        if each.settings:
            users.setdefault(describe(each.settings), []).append(each.label)
    if len(users) == 1:
        return next(iter(users))
    *first, last = (f"{text} ({', '.join(names)})" for text, names in users.items())
    return f"{', '.join(first)}{',' * (len(first) > 1)} or {last}"


def _analysis(results: Results) -> Iterable[str]:
    success, steps = results.success, results.steps
    if success.wald or success.lrt:
        how = "numerical integration" if success.quadrature else "Laplace approximation"
        model = (
            "a mixed-effects logistic regression with condition as a fixed effect and a random "
            f"intercept for each participant ({how})"
            if success.mixed
            else "a logistic regression on condition, with one outcome for each participant"
        )
        yield f"We modelled success with {model}."
    if any(trend.slope is not None for trend in results.trends):
        yield "We tested for a trend by putting γ, as a linear term, in place of condition."
    if steps.anova:
        model = (
            "a linear mixed-effects model with condition as a fixed effect and a random intercept "
            "for each participant (REML, with Kenward–Roger degrees of freedom)"
            if steps.mixed
            else "an analysis of variance on each participant’s mean"
        )
        yield f"We modelled the steps of successful sessions with {model}."
    if max(len(success.pairwise), len(steps.pairwise)) > 1:
        yield "Pairwise comparisons used Tukey’s adjustment."
    if not results.dogs.empty:
        yield (
            "Confidence intervals for observed rates and means treat the participant as the unit "
            f"of sampling. The analysis used Pawlab {results.software['pawlab']}."
        )
