"""The Results paragraphs. They report differences between conditions, and never their cause."""

import math
from collections.abc import Iterable

import pandas as pd
from markupsafe import Markup

from analysis.models.inference import listed
from analysis.models.success import Trend
from analysis.report import apa
from analysis.report.apa import number, p_is, percent, stat
from analysis.report.methods import paragraph
from analysis.results.conditions import ASSUMED_TASK
from analysis.results.record import Results
from teaching.feedback.baselines import Baseline
from teaching.feedback.published import CITATION

ALPHA = 0.05
MOST_PAIRS = 10
FEW_PEOPLE = 10
NO_INFERENCE = (
    "A difference between conditions does not by itself show what people assume about the "
    "learner, because the limits of the feedback can make some learners easier to train even for "
    "a teacher with no model of them."
)


def result_paragraphs(results: Results) -> dict[str, Markup]:
    if results.dogs.empty:
        return {"Results": paragraph(["No participant was included, so there are no results."])}
    found = {
        "Success": paragraph(_success(results)),
        "Steps when successful": paragraph(_steps(results)),
        "Comparison with other teachers": paragraph(_other_teachers(results)),
        "Exploratory analyses": paragraph(_exploratory(results)),
    }
    return {title: text for title, text in found.items() if text}


def _interval(row: "pd.Series[float]", column: str, rate: bool = False) -> str:
    limits = apa.limits(row, column, rate)
    return f", 95% CI {limits}" if limits else ""


def _range(results: Results, table: pd.DataFrame, column: str) -> str:
    known = table.dropna(subset=column).sort_values(column, kind="stable")
    if known[column].nunique() < 2:
        return ""
    show = percent if column == "success" else number
    low, high = (
        f"{show(row[column])} ({results.labels[row['condition']]})"
        for row in (known.iloc[0], known.iloc[-1])
    )
    return f"from {low} to {high}"


def _differed(p: float) -> str:
    return "differed" if p < ALPHA else "did not differ significantly"


def _success(results: Results) -> Iterable[str]:
    model, overall = results.success, results.overall.iloc[0]
    who = "The simulated participants" if results.simulated else "Participants"
    interval = _interval(overall, "success", rate=True)
    yield f"{who} trained {percent(overall['success'])} of the dogs{interval}."
    if spread := _range(results, results.outcomes, "success"):
        yield f"The rate ranged {spread}."
    if model.lrt and (model.separated or not model.wald):
        text = Markup("Success {} between conditions, likelihood-ratio {}.")
        yield text.format(_differed(model.lrt.p), apa.chi_square(model.lrt))
        if results.outcomes["participants"].min() < FEW_PEOPLE:
            yield (
                f"With fewer than {FEW_PEOPLE} participants in a condition, this test finds a "
                "difference far more often than it should."
            )
        yield from model.notes
        if model.wald:
            text = Markup("Among the conditions with a finite estimate, success {}, Wald {}.")
            yield text.format(_differed(model.wald.p), apa.chi_square(model.wald))
    elif model.wald and model.lrt:
        text = Markup("Success {} between conditions, Wald {} (likelihood-ratio {}).")
        yield text.format(_differed(model.wald.p), *map(apa.chi_square, (model.wald, model.lrt)))
        yield from model.notes
    else:
        yield from model.notes
    if (
        model.wald
        and (check := model.wald_quadrature)
        and (check.p < ALPHA) != (model.wald.p < ALPHA)
    ):
        text = Markup("This verdict is fragile: without the Laplace approximation, Wald {}.")
        yield text.format(apa.chi_square(check))
    yield from _success_pairs(results)
    for trend in results.trends:
        yield from _trend(trend, named=not results.covers_all_q_learners(trend))


def _success_pairs(results: Results) -> Iterable[str]:
    pairs = results.success.pairwise
    sentences = []
    for pair in pairs:
        if pair.p < ALPHA:
            higher, lower = (
                results.labels[x] for x in ((pair.a, pair.b) if pair.z > 0 else (pair.b, pair.a))
            )
            odds = stat("OR", number(math.exp(abs(pair.estimate))))
            text = Markup("higher for {} than for {}, {}, {}, {}")
            z = stat("z", number(abs(pair.z)))
            sentences.append(text.format(higher, lower, odds, z, p_is(pair.p)))
    yield from _pairs("Success was", sentences, len(pairs), len(results.outcomes))


def _pairs(opening: str, clauses: list[Markup], pairs: int, conditions: int) -> Iterable[str]:
    # A condition with no estimate is in no pair, and may differ most of all.
    which = "" if pairs == math.comb(conditions, 2) else " that could be tested"
    if len(clauses) > MOST_PAIRS:
        yield f"Of the {pairs} pairs of conditions{which}, {len(clauses)} differed (see the table)."
    elif clauses:
        yield Markup("{} {}.").format(opening, Markup("; ").join(clauses))
        if len(clauses) < pairs:
            yield f"No other pair{which} differed significantly."
    elif pairs > 1:
        yield f"No pair of conditions{which} differed significantly."


def _trend(trend: Trend, named: bool) -> Iterable[str]:
    if trend.slope is None or trend.p is None:
        yield from trend.notes
        return
    way = "rose" if trend.slope > 0 else "fell"
    yield Markup("Across the Q-learners{}, the log odds of success {} with γ, {}.").format(
        f" in {listed(trend.conditions)}" if named else "",
        way if trend.p < ALPHA else "showed no significant linear change",
        apa.slope(trend),
    )


def _steps(results: Results) -> Iterable[str]:
    model, overall = results.steps, results.overall.iloc[0]
    if overall["successes"]:
        mean, interval = number(overall["steps"]), _interval(overall, "steps")
        yield f"A successful session took {mean} steps on average{interval}."
    if spread := _range(results, results.outcomes, "steps"):
        yield f"The mean ranged {spread}."
    if model.anova:
        text = Markup("The number of steps {} between conditions, {}.")
        yield text.format(_differed(model.anova.p), apa.f_test(model.anova))
    yield from model.notes
    clauses = []
    for pair in model.pairwise:
        if pair.p < ALPHA:
            more, fewer = (
                results.labels[x] for x in ((pair.a, pair.b) if pair.t > 0 else (pair.b, pair.a))
            )
            text = Markup("{} steps longer for {} than for {}, <i>t</i>({})&nbsp;=&nbsp;{}, {}")
            gap, t = number(abs(pair.estimate)), number(abs(pair.t))
            clauses.append(text.format(gap, more, fewer, apa.degrees(pair.df), t, p_is(pair.p)))
    yield from _pairs("Training took", clauses, len(model.pairwise), len(results.outcomes))


def _other_teachers(results: Results) -> Iterable[str]:
    if ASSUMED_TASK in results.notes:
        yield f"The data do not record the task, and we assume that it was that of {CITATION}."
    users: dict[str, list[str]] = {}
    for facts in results.conditions:
        if facts.baseline:
            users.setdefault(_baseline(facts.baseline), []).append(facts.label)
    for text, labels in users.items():
        where = "this task" if len(labels) == len(results.conditions) else listed(labels)
        yield f"For {where}, {text}."
    if spread := _range(results, results.published, "success"):
        yield f"In the same conditions, {CITATION} report success rates {spread}."
    if len(results.outcomes) > 1:
        yield NO_INFERENCE
        random = results.no_model[results.no_model["teacher"] == "random"]
        if spread := _range(results, random, "success"):
            margin = math.ceil(100 * (random["success_high"] - random["success_low"]).max() / 2)
            yield (
                f"In simulation, the success of a teacher giving random feedback ranged {spread}, "
                f"each with a 95% margin of up to {margin} percentage points."
            )


def _baseline(found: Baseline) -> str:
    needs = f"needs {number(found.steps)} steps on average"
    in_time = f", but trains only {percent(found.success)} of dogs within the step limit"
    limit = in_time if found.warning else ""
    if found.published_steps:
        return (
            f"the baseline published by {CITATION} is {found.published_steps:g} steps, and the "
            f"optimal teacher, solved exactly, {needs}{limit}"
        )
    if found.exact:
        return f"the optimal teacher, solved exactly, {needs}{limit}"
    if found.steps_interval:
        low, high = map(number, found.steps_interval)
        return f"a simulated navigating teacher {needs}, 95% CI [{low}, {high}]{limit}"
    return f"a simulated navigating teacher trains {percent(found.success)} of dogs in time"


def _exploratory(results: Results) -> Iterable[str]:
    scored = results.dogs.dropna(subset="regret")
    if not scored.empty:
        where = "" if len(scored) == len(results.dogs) else ", where the task has an exact optimum"
        yield (
            "Against the best feedback within reach, participants’ choices cost "
            f"{number(scored['regret'].mean())} expected steps per dog (regret){where}; a further "
            f"{number(scored['out_of_reach'].mean())} were lost because the best order of the "
            "dog’s values was out of reach."
        )
    marked = results.dogs.dropna(subset="led_away")
    if not marked.empty:
        led, cycled = (percent(marked[name].mean()) for name in ("led_away", "positive_cycle"))
        yield (
            f"Participants first led the dog away from home in {led} of sessions, and rewarded a "
            f"positive cycle in {cycled}."
        )
