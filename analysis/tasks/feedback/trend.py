"""Whether success follows the discount factor."""

from collections.abc import Iterator

from markupsafe import Markup

from analysis.models.inference import listed
from analysis.models.trend import Trend
from analysis.report import apa
from analysis.report.apa import ALPHA, italic
from analysis.report.blocks import Notice, Section
from analysis.report.tables import difference, show, table
from analysis.results.record import Results
from analysis.tasks.feedback.conditions import q_learners


def _fitted(results: Results) -> list[Trend]:
    return [trend for trend in results.own.trends if trend.p is not None]


def _notes(results: Results) -> list[str]:
    """Where success does not vary at all, the model of success has said so."""
    varies = results.rounds["success"].nunique() > 1
    return [note for trend in results.own.trends for note in trend.notes if varies]


def _learners(results: Results, trend: Trend) -> str:
    if len(trend.conditions) == len(q_learners(results.conditions)):
        return "the Q-learners"
    return f"the Q-learners in {listed(map(results.labels.__getitem__, trend.conditions))}"


def section(results: Results) -> Section:
    columns = {
        "Across": lambda row: _learners(results, row["trend"]).removeprefix("the "),
        "Percentage points": difference(True, "difference"),
        italic("b"): show("slope"),
        italic("SE"): show("se"),
        "Test": show("test", apa.result),
    }
    note = Markup(
        "The fitted change in success from the lowest γ to the highest, with its 95% confidence "
        "interval. <i>b</i> is the change in log odds as γ goes from 0 to 1."
    )
    rows = [{"trend": each, **vars(each)} for each in _fitted(results)]
    limits = Notice("What limits the trend", _notes(results))
    return Section(
        "trend", "Success and γ", [limits, table("trends", "Linear trend", rows, columns, note)]
    )


def plain(results: Results) -> Iterator[str]:
    for trend in _fitted(results):
        if trend.difference and (trend.p or 0) < ALPHA:
            way = "easier" if trend.difference > 0 else "harder"
            yield f"Among {_learners(results, trend)}, dogs with a higher γ were {way} to train."


def sentences(results: Results) -> Iterator[str]:
    yield from _notes(results)
    for trend in _fitted(results):
        way = "rose" if (trend.difference or 0) > 0 else "fell"
        yield Markup(
            "Across {}, success {} with γ, {}: from the lowest γ to the highest, it changed by {}."
        ).format(
            _learners(results, trend),
            way if (trend.p or 0) < ALPHA else "showed no significant linear change",
            apa.result(trend.test) if trend.test else "",
            apa.difference(trend.difference, trend.low, trend.high, rate=True),
        )


def analysis_sentences(results: Results) -> Iterator[str]:
    yield from dict.fromkeys(trend.method for trend in _fitted(results))
