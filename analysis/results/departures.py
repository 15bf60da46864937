"""Every way in which the study, as run and analysed, differs from its plan."""

from collections.abc import Iterator

from analysis.models.inference import listed
from analysis.results.planning import plan_of
from analysis.results.record import Results
from analysis.wording import counted


def departures(results: Results) -> list[str]:
    if not results.analyses.planned:
        return []
    return [*_of_the_plan(results), *_of_the_sample(results), *_of_the_conduct(results)]


def _of_the_plan(results: Results) -> Iterator[str]:
    first, *later = results.studies
    if edited := [each.version for each in later if plan_of(each) != plan_of(first)]:
        yield (
            f"The analysis plan was edited after people had taken part ({listed(edited)}). The "
            "first plan is the one carried out, and any model added since is exploratory."
        )
    found = results.analyses.main
    for model in found.models:
        untested = [test.term for test in model.tests if test.p is None]
        if len(untested) == len(model.tests):
            yield f"The planned model “{model.formula}” could not be tested."
        elif untested:
            yield f"In the planned model “{model.formula}”, {listed(untested)} could not be tested."
    for comparison in (*found.contrasts, *found.equivalence):
        if comparison.p is None:
            yield f"The planned comparison “{comparison.name}” could not be tested."


def _of_the_sample(results: Results) -> Iterator[str]:
    flow, target = results.flow, results.studies[0].document.get("participants")
    if target and target != (analysed := int(flow["analysed"].sum())):
        yield f"The plan was for {counted(target, 'participant')}, and we analysed {analysed:,}."
    # A study file plans one wave, so it is no departure to leave out a pilot, or test runs.
    if results.passed_over:
        who = counted(results.passed_over, "participant")
        yield f"We left out {who} who took part in the same wave under another study version."
    if results.test_runs and not results.simulated:
        yield "Test runs are counted as participants."
    if excluded := int(flow["researcher"].sum()):
        who = counted(excluded, "participant")
        decided = f"The researchers excluded {who} by their own decision."
        yield decided if results.replayed else f"The table marks {who} as excluded."
    if kept := sum(results.put_back.values()):
        yield f"The researchers kept {counted(kept, 'participant')} whom a rule would exclude."


def _of_the_conduct(results: Results) -> Iterator[str]:
    if len(results.studies) > 1:
        yield f"Participants took part under {len(results.studies)} versions of the study."
    if len(changes := results.changes):
        # Every study ends by closing.
        if made := int(((changes["kind"] == "study") & (changes["action"] != "close")).sum()):
            yield f"The study had {counted(made, 'change')} after launch."
        if (changes["kind"] == "backup").any():
            yield "The database was restored from a backup."
    versions = results.versions
    if not (results.studies[0].document.get("blind") and len(versions)):
        return
    real = int((~results.participants["is_test"]).sum())
    if unblind := real - int(versions["joined_blind"].sum()):
        yield f"The study was to be run blind, and {unblind:,} joined while it was not."
