"""The meadow's part of the report."""

from collections.abc import Iterator

from markupsafe import Markup

from analysis.models.inference import listed
from analysis.report import apa
from analysis.report.apa import number, percent, whole
from analysis.report.blocks import Chapter, Figure, Section, Table, Tile, paragraph
from analysis.report.design import varying
from analysis.report.tables import estimate, label, show, table, texts
from analysis.results.record import Results
from analysis.tasks.meadow import figures
from analysis.wording import counted
from teaching.demonstration.meadow.kind import AIMS
from teaching.demonstration.meadow.observer import DISCOUNT, LAPSE, TEMPERATURE

REFERENCE = Markup(
    "Ho, M. K., Littman, M., MacGlashan, J., Cushman, F., &amp; Austerweil, J. L. (2016). Showing "
    "versus doing: Teaching by demonstration. <i>Advances in Neural Information Processing "
    "Systems, 29</i>."
)
HEADINGS = {
    "belief": "Observer’s belief",
    "best_belief": "Best showing’s belief",
    "shortfall": "Shortfall",
    "steps": "Steps",
    "revisits": "Revisits",
    "colours": "Colours visited",
    "colour_share": "Share of steps on colours",
    "colour_entropy": "Entropy of colours (bits)",
    "points": "Own points",
}
BELIEF = (
    "Belief is the probability that a literal observer gives the true rule after seeing a route. "
    "It starts at 1 in 8."
)
SHORTFALL = (
    "Shortfall is the belief after the best showing minus that after the route. The best showing "
    "is the most convincing route of at most as many steps that enters no more dangerous tiles "
    "than it must."
)


def chapter(results: Results) -> Chapter:
    rounds = results.rounds
    return Chapter(
        figure=_belief_figure(),
        tiles=[
            Tile("Observer’s belief", number(rounds["belief"].mean()), "in the true rule"),
            Tile("Shortfall", number(rounds["shortfall"].mean()), "from the best showing"),
        ],
        sections=[
            Section("showing", "Showing", [_measures(results), _rules(results)]),
            Section("routes", "Routes", [_routes_figure(results)]),
        ],
        columns={
            "Safe": texts(rounds["rule"], figures.safe_colours),
            "Belief": texts(rounds["belief"], _three_places),
            "Shortfall": texts(rounds["shortfall"], _three_places),
            "Revisits": texts(rounds["revisits"], whole),
            "Route": rounds["moves"].tolist(),
        },
        procedure=list(_procedure(results)) if results.replayed else [],
        analysis=[
            "We scored each route by a literal observer’s final belief in the true rule. It began "
            "with the eight rules equally likely, and updated exactly on each move, expecting a "
            f"softmax (temperature {TEMPERATURE}) of optimal action values (discount {DISCOUNT}) "
            f"mixed with {LAPSE:.0%} of random moves.",
            SHORTFALL,
        ],
        findings={"Showing": list(_findings(results))},
        references=[REFERENCE],
    )


def _three_places(value: float) -> str:
    return number(value, 3)


def _belief_figure() -> Figure:
    note = [
        BELIEF,
        SHORTFALL,
        f"Lines on the bars are 95% confidence intervals. Dots are up to {figures.MOST_PEOPLE} "
        "participants’ means.",
    ]
    alt = (
        "Bar charts of the observer’s belief and of the shortfall from the best showing in each "
        "condition. The table of means per route has the numbers."
    )
    return Figure("belief", "Belief and shortfall", figures.belief, alt, paragraph(note))


def _routes_figure(results: Results) -> Figure:
    note = [
        f"Each line is a route, from the left edge to the yellow goal, with up to "
        f"{figures.MOST_ROUTES} to a meadow. Crosses mark dangerous tiles. The best showing is "
        f"that of at most {figures.BEST_STEPS} steps.",
        f"Only the first {figures.MOST_CONDITIONS} conditions are drawn."
        * (len(results.outcomes) > figures.MOST_CONDITIONS),
    ]
    alt = "The routes drawn on the meadow. The table of every round spells each of them out."
    return Figure("routes", "The routes under each rule", figures.routes, alt, paragraph(note))


def _measures(results: Results) -> Table:
    conditions = results.own.measures.to_dict("records")
    rows = [[heading, *map(estimate(name), conditions)] for name, heading in HEADINGS.items()]
    note = [
        "With 95% confidence intervals. A revisit is a step back onto a tile of the route.",
        *_uncompared(results),
    ]
    head = ["Measure", *map(label(results), conditions)]
    return Table("measures", "Means per route", head, rows, paragraph(note))


def _rules(results: Results) -> Table:
    columns = {
        "Safe colours": show("rule", figures.safe_colours),
        "Condition": label(results),
        "Routes": show("rounds", whole),
        "Belief": estimate("belief"),
        "Shortfall": estimate("shortfall"),
        **{HEADINGS[name]: show(name) for name in ("steps", "revisits", "colours")},
    }
    note = "With 95% confidence intervals."
    return table("rules", "Means under each rule", results.own.rules, columns, note, 2)


def _uncompared(results: Results) -> Iterator[str]:
    shortfalls = results.rounds["shortfall"]
    if count := int(shortfalls.isna().sum()):
        yield (
            f"Shortfall and the best showing leave out {counted(count, 'route')} for which no "
            "safest route is as short."
        )
    if count := int((shortfalls < 0).sum()):
        yield (
            f"The shortfall is negative for {counted(count, 'route')} that entered needless "
            "dangers or never reached the goal."
        )


def _findings(results: Results) -> Iterator[str]:
    conditions, name = results.own.measures.to_dict("records"), label(results)
    for column, what in (
        ("belief", "The observer’s mean belief in the true rule"),
        ("shortfall", "The mean shortfall from the best showing of the same length"),
    ):
        means = (
            f"{number(row[column])} in {name(row)}{apa.interval(apa.limits(row, column))}"
            for row in conditions
        )
        yield f"{what} was {'; '.join(means)}."
    matched = (results.rounds["shortfall"] <= 0).mean()
    yield f"Of all routes, {percent(matched)} were at least as convincing as that best showing."
    yield from _uncompared(results)


def _procedure(results: Results) -> Iterator[str]:
    conditions, designs = results.conditions, [each.design for each in results.studies]
    if any(each.practice_rounds and (each.practice or {}).get("training") for each in designs):
        yield (
            "Practice came in pairs of rounds with the same safe colours, which were not named: "
            "the first showed each step’s points, and the second had a new meadow and no feedback."
        )
    yield (
        "In each round that counted, participants walked to a goal worth 10 points across the "
        "meadow of Ho et al. (2016), in at most "
        f"{varying(conditions, lambda each: str(each.max_steps))} steps. Orange, purple and blue "
        "tiles were each safe or cost 2 points a step, with the eight such rules in random order. "
        "A sign named the safe colours, and steps gave no feedback."
    )
    yield f"Participants were asked to {varying(conditions, lambda each: AIMS[each.aim])}."
    watched = [each.settings for each in conditions if each.settings.aim == "show"]
    if added := sorted({each.partner_points for each in watched} - {0}):
        yield (
            f"The score of those who were asked to show includes {listed(added, 'or')} points a "
            "round for the partner."
        )
