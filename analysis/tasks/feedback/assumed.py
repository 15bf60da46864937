"""The learner that each person's feedback suits, and the shares of the sample."""

from collections.abc import Iterator

from markupsafe import Markup
from matplotlib.figure import Figure as Drawing

from analysis.figures import parts
from analysis.models.inference import listed
from analysis.report.apa import percent, whole
from analysis.report.blocks import Block, Figure, Notice, Section, Table
from analysis.report.tables import estimate, show, table
from analysis.results.record import Results
from analysis.style import BLUE, FAINT, GREY, styled
from analysis.tasks.feedback.summaries import EVERYONE
from teaching.feedback.accounts import ASSUMPTIONS, NONE, UNCLEAR

LIMITS = (
    "γ = 0 and γ = 0.1 call for almost the same feedback, so they cannot be told apart in one "
    "person whose hand is at all unsteady: read their shares together."
)
SCANNER = (
    "Someone who goes by the scanner suits their own dog’s learner, whatever they believed before. "
    "Where it was shown, a share for that learner is therefore no evidence of an assumption."
)
COARSE = (
    "The learners differ mostly in how much feedback they need. Buttons say little about that, so "
    "the learners are told apart less well here."
)


def section(results: Results) -> Section:
    shown = not results.own.assumed.empty
    picture = Figure(
        "assumed",
        "The learner that participants’ feedback suits (exploratory)",
        draw,
        "The share of participants for each learner, with intervals, as in the next table.",
        "Lines are 95% credible intervals. “No learner” is praising the target, always punishing, "
        "or random feedback.",
        shown=shown,
    )
    blocks: list[Block] = [
        "Each participant’s feedback is scored as if their dog had been each of several learners. "
        "This shows which learner the feedback suits, which need not be what they believed.",
        picture,
        _table(results, "share"),
        _table(results, "participants"),
        Notice("What cannot be told apart", _limits(results) * shown),
    ]
    return Section("assumed", "The assumed learner", blocks, tag="Exploratory")


def sentences(results: Results) -> Iterator[str]:
    rows = results.own.assumed
    overall = rows[rows["condition"] == EVERYONE].dropna(subset="share")
    if overall.empty:
        return
    clauses = [
        f"{_named(row['assumed'])} for {percent(row['share'])} "
        f"[{percent(row['share_low'])}, {percent(row['share_high'])}]"
        for row in overall.sort_values("share", ascending=False).to_dict("records")
    ]
    yield (
        "In estimated shares of participants [95% credible interval], feedback best suited "
        f"{listed(clauses)}."
    )
    yield from _limits(results)


def method(results: Results) -> Iterator[str]:
    if not results.own.assumed.empty:
        yield (
            "To explore the assumed learner, we scored each participant’s feedback as fixing the "
            "current tile or, where an optimum is known, planning ahead, for each learner "
            "given the moves seen, against three accounts with no learner, allowing for lapses and "
            "imprecision. Shares come from a Bayesian mixture with a Jeffreys prior."
        )


def _named(name: str) -> str:
    others = {NONE: "no learner", "actual": "their dog’s own learner"}
    return others.get(name, ASSUMPTIONS[name])


def _limits(results: Results) -> list[str]:
    known = [each.settings for each in results.conditions if each.settings]
    scanned = any(each.scanner != "hidden" for each in known)
    coarse = any(each.control == "buttons" for each in known)
    return [LIMITS, *[SCANNER] * scanned, *[COARSE] * coarse]


def _labels(results: Results) -> dict[str, str]:
    return {EVERYONE: "All", **results.labels}


def _table(results: Results, column: str) -> Table:
    rows: dict[str, dict[str, object]] = {}
    for row in results.own.assumed.to_dict("records"):
        own = rows.setdefault(row["condition"], {"condition": row["condition"]})
        own |= {row["assumed"] + end: row.get(column + end) for end in ("", "_low", "_high")}
    labels = _labels(results)
    first = {"Condition": lambda row: labels[row["condition"]]}
    if column == "share":
        shares = {heading: estimate(name, rate=True) for name, heading in ASSUMPTIONS.items()}
        note = "Estimated from everyone’s probabilities, with 95% credible intervals."
        title = "Share of participants for each learner"
        return table("assumed", title, rows.values(), first | shares, note)
    headings = ASSUMPTIONS | {UNCLEAR: "Unclear"}
    counts = {heading: show(name, whole) for name, heading in headings.items()}
    note = Markup(
        "A participant counts for a learner that is likelier than all the others together. "
        "Each one’s probabilities are in <i>tables/participants.csv</i>."
    )
    return table("assumed_counts", "Participants by best fit", rows.values(), first | counts, note)


@styled()
def draw(results: Results, width: float) -> Drawing:
    """A panel for each assumption, with a row for the whole sample and for each condition."""
    shares = results.own.assumed.dropna(subset="share")
    names = list(dict.fromkeys(shares["condition"]))
    names = names if len(names) <= parts.MOST_NAMED else names[:1]
    kinds = [name for name in ASSUMPTIONS if name in set(shares["assumed"])]
    across = 3 if len(kinds) <= 6 else 4
    if parts.is_narrow(width):
        across = 2 if max(map(len, results.labels.values())) < 9 else 1
    down = -(-len(kinds) // across)
    figure = parts.canvas(results, width, 0.5 + down * (0.55 + 0.17 * len(names)))
    panels = list(figure.subplots(down, across, sharey=True, squeeze=False).flat)
    colours = [BLUE, *[GREY] * (len(names) - 1)]
    for axes, kind in zip(panels, kinds, strict=False):
        rows = parts.by_condition(shares[shares["assumed"] == kind], names)
        axes.hlines(range(len(names)), rows["share_low"], rows["share_high"], colours, lw=1.2)
        axes.scatter(rows["share"], range(len(names)), 14, colours, zorder=3, clip_on=False)
        axes.set_xticks([0, 0.5, 1], ["0", "50", "100%"])
        axes.set(xlim=(0, 1), title=ASSUMPTIONS[kind].replace("γ", "Suits γ"))
        axes.grid(False)
        axes.grid(axis="x", color=FAINT)
        axes.tick_params(axis="y", length=0)
    for spare in panels[len(kinds) :]:
        spare.set_visible(False)
    panels[0].set_yticks(range(len(names)), ["All", *parts.labels(results, names[1:])])
    panels[0].set_ylim(len(names) - 0.4, -0.6)
    figure.supylabel("Condition", size=9)
    figure.supxlabel("Participants whose feedback suits this learner", size=9)
    return figure
