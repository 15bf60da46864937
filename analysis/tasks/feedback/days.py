"""What Ho et al. (2019) measure of a dog that is trained in days."""

from collections.abc import Iterator

import pandas as pd
from markupsafe import Markup

from analysis.models.inference import listed
from analysis.report.apa import percent, whole
from analysis.report.blocks import Figure, Section, Table
from analysis.report.outcomes import spread
from analysis.report.tables import estimate, label, show, table
from analysis.results.record import Results
from analysis.tasks.feedback import days_figures as figures
from teaching.feedback.settings import Scripted

REFERENCE = Markup(
    "Ho, M. K., Cushman, F., Littman, M. L., &amp; Austerweil, J. L. (2019). People teach with "
    "rewards and punishments as communication, not reinforcements. <i>Journal of Experimental "
    "Psychology: General</i>. https://doi.org/10.1037/xge0000569"
)


def section(results: Results) -> Section:
    by_day = results.own.by_day
    curves = Figure(
        "days",
        "The dog, day by day",
        figures.by_day,
        "Curves over the days for each condition. The next table has the last day’s numbers.",
        "Alone, the dog makes no random moves; it succeeds if it would then surely go home by the "
        "targets. Intervals are in tables/by_day.csv.",
        shown=by_day["day"].nunique() > 1,
    )
    moves = Figure(
        "moves",
        "Feedback by move",
        figures.moves,
        "A map of the garden for each condition, with an arrow for each move.",
        "Each arrow is coloured and labelled by its mean feedback over all steps. Outlined arrows "
        "are the targets, shaded tiles are flowers, and a missing arrow was never seen.",
        shown=figures.can_map(results),
    )
    return Section(
        "days", "Training in days", [curves, _last_day(results), moves, _cycles(results)]
    )


def _last_days(results: Results) -> pd.DataFrame:
    """Of the dogs that learn."""
    by_day: pd.DataFrame = results.own.by_day
    last = by_day.drop_duplicates("condition", keep="last")
    return last.dropna(subset="solo") if len(last) else last


def _last_day(results: Results) -> Table:
    last = _last_days(results)
    columns = {
        "Condition": label(results),
        **({"Day": show("day", whole)} if last["day"].nunique() > 1 else {}),
        "Would go home alone": estimate("solo", rate=True),
        "Got home": estimate("went_home", rate=True),
        "Steps": estimate("steps"),
        "Steps off the flowers": estimate("on_path", rate=True),
        "Went in": estimate("went_in", rate=True),
    }
    note = Markup(
        "With 95% confidence intervals. <i>Went in</i>: of a dog’s moves from the path beside the "
        "door, the share that went through it."
    )
    return table("last_day", "The last day", last, columns, note)


def _cycles(results: Results) -> Table:
    rows = results.own.circling.merge(results.own.strategies, how="left")
    columns = {
        "Condition": label(results),
        "Participants whose feedback pays to circle": estimate("pays_to_circle", rate=True),
        "Dogs rewarded round a cycle": estimate("positive_cycle", rate=True),
    }
    note = Markup(
        "With 95% confidence intervals. <i>Pays to circle</i>: if each move earned a person’s mean "
        "feedback for it, and unseen moves 0, the best policy (γ = 0.99) would never go home. "
        "<i>Rewarded round a cycle</i>: within a day, the dog came back to a tile at a net reward."
    )
    return table("cycles", "Positive cycles", rows, columns, note)


def sentences(results: Results) -> Iterator[str]:
    last = _last_days(results)
    for column, text in (
        ("went_home", "On the last day, the share of dogs that got home was {}."),
        ("on_path", "The share of that day’s steps that kept off the flowers was {}."),
    ):
        if len(last) and (column != "on_path" or figures.has_flowers(results)):
            extent = spread(results, last, column, rate=True) or percent(last[column].iloc[0])
            yield text.format(extent)
    yield from plain(results)


def scripted(results: Results) -> list[str]:
    """The labels of the conditions whose dogs ignore feedback."""
    known = (each for each in results.conditions if each.settings)
    return [each.label for each in known if isinstance(each.settings.learner, Scripted)]


def plain(results: Results) -> Iterator[str]:
    if labels := scripted(results):
        where = f" in {listed(labels)}" * (len(labels) < len(results.conditions))
        yield f"The dogs{where} ignored feedback, so none could be trained."
    marked = results.rounds.dropna(subset="pays_to_circle")
    if len(marked):
        circles = marked.groupby("participant")["pays_to_circle"].any()
        yield (
            f"The feedback of {whole(circles.sum())} of {whole(len(circles))} participants "
            f"({percent(circles.mean())}) held a positive cycle: a dog that maximised it "
            "(γ = 0.99) would never go home."
        )
