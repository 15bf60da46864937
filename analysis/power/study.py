"""Power for a study's own design, and the sentences that a preregistration gives it."""

from dataclasses import replace

from analysis.models.inference import listed
from analysis.power.design import GIVEN, PUBLISHED, Crossed, Design, paper_design
from analysis.power.simulation import MAX_PARTICIPANTS, PowerAnalysis, Test, analyse_power
from teaching.feedback.published import HUMAN_RESULTS, human_result
from teaching.tasks.design import Design as StudyDesign
from teaching.tasks.kinds import DEFAULT_ID
from teaching.tasks.machines import expected_result

PAPER_PARTICIPANTS = sum(result.participants for result in HUMAN_RESULTS.values())


def study_design(study: StudyDesign, given: Design, term: str | None = None) -> Design:
    """The rates and SDs of `given`, in the study's conditions.

    Where the paper's rates are given and are not this study's, a stated effect is assumed.
    """
    weights = {condition.name: condition.weight for condition in study.conditions}
    design = replace(
        given,
        rates=dict.fromkeys(study.levels, 0.5),
        weights=weights,
        dogs=study.rounds,
        factors=tuple(map(Crossed.of, study.factors)),
        term=term,
        nouns=(study.kind.nouns.round, study.kind.nouns.rounds),
    )
    if given.rates_source == PUBLISHED:
        if expected := _as_expected(study, design):
            return expected
        if study.task != DEFAULT_ID or not weights.keys() <= given.rates.keys():
            return design.with_assumed_effect()
        if not all(map(human_result, study.conditions)):
            design = replace(design, rates_source=f"{PUBLISHED} for another task than this study's")
    return design.with_rates(given.rates, extra_allowed=given.rates_source != GIVEN)


def _as_expected(study: StudyDesign, design: Design) -> Design | None:
    """The kind's own figures, if its main outcome is not success."""
    known = {each.name: expected_result(study.kind, each) for each in study.conditions}
    if not (first := next(iter(known.values()))):
        return None
    if design.sd_source != paper_design().sd_source:
        first = first._replace(participant_sd=design.participant_sd)
    else:
        design = replace(design, sd_source="from the same data")
    return replace(
        design,
        rates={name: (known[name] or first).mean for name in design.rates},
        rates_source=first.source,
        participant_sd=first.participant_sd,
        residual_sd=first.residual_sd,
        outcome=first.outcome,
    )


def power_statement(
    study: StudyDesign,
    participants: int | None,
    given: Design | None = None,
    simulations: int = 1000,
) -> list[str]:
    """Sentences on the power of each term of the main outcome, and on all that they assume."""
    if len(study.conditions) < 2:
        return ["The study has one condition, so there is no comparison to find the power of."]
    design = study_design(study, given or paper_design())
    if participants and design.group_sizes(participants).min() < 2:
        return [f"{participants:,} participants leave a group with fewer than two."]
    size = min(participants or max(PAPER_PARTICIPANTS, 2 * design.block), MAX_PARTICIPANTS)
    found = analyse_power(design, size, simulations=simulations)
    rates, scale = ("success rates", "log odds") if design.binary else ("means", "means")
    within = f" Each person’s also varied between conditions, with SD {design.within_sd:.2f}."
    return [
        f"We simulated the tests of {design.formula.text} at α = {found.alpha:g}, on "
        f"{simulations:,} studies of each size, with {design.rounds_each}.",
        f"The {rates} were {design.listed_rates} ({design.rates_source}).",
        f"The SD of participants’ {scale} was {design.participant_sd:.2f} ({design.sd_source})."
        + f" That of one person’s rounds was {design.residual_sd or 0:.2f}." * (not design.binary)
        + within * bool(design.within_sd),
        *(_sentence(found, test, bool(participants)) for test in found.overall),
    ]


def _sentence(found: PowerAnalysis, test: Test, has_target: bool) -> str:
    name = test.name.replace(":", " × ") if found.design.factors else "the effect of condition"
    if not test.has_effect:
        return f"These rates give {name} no effect to find."
    needed = f"over {MAX_PARTICIPANTS:,}"
    if test.needed:
        needed = f"{'at most' if test.needed.at_most else 'about'} {test.needed.participants:,}"
    power = f"{found.participants:,} included participants give {min(test.power.value, 0.99):.0%}"
    clauses = [f"{power} power"] * has_target + [f"{found.target:.0%} power takes {needed} people"]
    return f"For {name}, {listed(clauses)}."
