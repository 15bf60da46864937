"""Success and steps as observed, and beside the machine teacher's."""

from collections.abc import Iterator

import pandas as pd
from markupsafe import Markup

from analysis.figures import outcomes as figures
from analysis.figures.learning import learning
from analysis.figures.parts import MOST_NAMED
from analysis.models.inference import listed
from analysis.report import apa
from analysis.report.apa import number, percent, whole
from analysis.report.blocks import Figure, Section, Table, Tile, paragraph
from analysis.report.tables import estimate, label, show, table
from analysis.results.record import Results

MOST_TIES = 3
BRACKETS = Markup(
    "Brackets join conditions that differ, adjusted for all pairs: *<i>p</i>&nbsp;&lt;&nbsp;.05, "
    "**<i>p</i>&nbsp;&lt;&nbsp;.01, ***<i>p</i>&nbsp;&lt;&nbsp;.001."
)


def who(results: Results) -> str:
    return "The simulated participants" if results.simulated else "Participants"


def spread(results: Results, rows: pd.DataFrame, column: str, rate: bool = False) -> str:
    """From the lowest condition to the highest, or nothing if they are all alike."""
    known = rows.dropna(subset=column).sort_values(column, kind="stable")
    text = percent if rate else number
    if len(set(map(text, known[column]))) < 2:
        return ""
    names: dict[str, list[str]] = {}
    for row in known.to_dict("records"):
        names.setdefault(text(row[column]), []).append(label(results)(row))
    low, *_, high = (
        f"{value} ({listed(tied) if len(tied) <= MOST_TIES else f'{len(tied)} conditions'})"
        for value, tied in names.items()
    )
    return f"from {low} to {high}"


def _shared_teacher(results: Results) -> "pd.Series[float] | None":
    """The machine teacher, if one figure for it holds in every condition."""
    rows = results.benchmarks
    same = len(rows[["teacher", "teacher_steps"]].drop_duplicates()) == 1
    return rows.iloc[0] if same and len(rows) == len(results.outcomes) else None


def outcome_tiles(results: Results) -> Iterator[Tile]:
    overall, words = results.overall.iloc[0], results.words
    of_all = f"{whole(overall['successes'])} of {whole(overall[results.keys.rounds])}"
    yield Tile(words.success, percent(overall["success"]), of_all)
    if results.steps_matter and pd.notna(overall["all_steps"]):
        best = _shared_teacher(results)
        beside = "" if best is None else f"; the {best['teacher']}, {number(best['teacher_steps'])}"
        detail = f"failed {words.many} included{beside}"
        yield Tile(f"Steps per {words.one}", number(overall["all_steps"]), detail)
    if (
        results.steps_matter
        and overall["successes"] > 0
        and overall["steps"] != overall["all_steps"]
    ):
        yield Tile("Steps when successful", number(overall["steps"]), "failures left out")
    if "score" in overall:
        yield Tile("Score", number(overall["score"]), f"per {words.one}")


def is_crowded(results: Results) -> bool:
    return len(results.outcomes) > MOST_NAMED


def outcome_figure(results: Results) -> Figure:
    words = results.words
    note = [
        "Lines on the bars are 95% confidence intervals, with the participant as the unit.",
        BRACKETS * bool(figures.brackets(results)),
        f"In panel B, the bars and the baselines cover every {words.one}, failed ones included."
        * bool(len(results.benchmarks)),
        "Other figures by condition could not be read at this size: the tables have their numbers."
        * is_crowded(results),
    ]
    alt = "Bar charts by condition. The table of success and steps has the numbers."
    title = f"Success{' and steps' * results.steps_matter} by condition"
    return Figure("outcomes", title, figures.outcomes, alt, paragraph(note), any_size=True)


def outcome_table(results: Results) -> Table:
    words = results.words
    rows = [row | {"label": label(results)(row)} for row in results.outcomes.to_dict("records")]
    if len(rows) > 1:
        rows.append(results.overall.to_dict("records")[0] | {"label": "All"})
    columns = {
        "Condition": show("label", str),
        "Participants": show("participants", whole),
        words.many.capitalize(): show(results.keys.rounds, whole),
        words.succeeded: show("successes", whole),
        "Success": estimate("success", rate=True),
        f"Steps, all {words.many}": estimate("all_steps"),
        **(
            {}
            if results.rounds["success"].all() or not results.steps_matter
            else {"Steps when successful": estimate("steps")}
        ),
        "Score": estimate("score"),
    }
    note = "Observed rates and means, with 95% confidence intervals."
    return table("outcomes", "Success and steps by condition", rows, columns, note)


def benchmark_table(results: Results) -> Table:
    words, teachers = results.words, results.benchmarks
    rows = teachers.merge(results.outcomes[["condition", "success"]].astype({"condition": str}))
    columns = {
        "Condition": label(results),
        "Machine teacher": lambda row: ", ".join(
            dict.fromkeys([row["teacher"].removesuffix(" teacher"), row["source"]])
        ),
        "Success, participants": show("success", percent),
        "Success, machine": show("teacher_success", percent),
        "Steps, participants": show("all_steps"),
        "Steps, machine": show("teacher_steps"),
        "Extra steps": estimate("extra_steps"),
        "Score, machine": show("teacher_score"),
    }
    note = (
        f"Both means are over all {words.many} under the same step limit, with a failed "
        f"{words.one} at the steps that it used. The 95% confidence intervals take the machine’s "
        "mean as known."
    )
    return table("benchmarks", "Participants against the machine teacher", rows, columns, note, 2)


def learning_section(results: Results) -> Section:
    words = results.words
    figure = Figure(
        "learning",
        f"From the first {words.one} to the last",
        learning,
        f"Success and steps for each successive {words.one}, with a line for each condition.",
        "Vertical lines, drawn where there is room, are 95% confidence intervals."
        + " Panel B has only the successes, so its points do not all come from the same people."
        * bool(results.rounds["success"].any()),
        shown=results.learning[results.keys.round].nunique() > 1,
    )
    return Section("learning", "Learning", [figure])


def success_sentences(results: Results) -> Iterator[str]:
    overall = results.overall.iloc[0]
    achieved = results.words.achieved.replace("{}", percent(overall["success"]))
    yield f"{who(results)} {achieved}{apa.interval(apa.limits(overall, 'success', rate=True))}."
    if ranged := spread(results, results.outcomes, "success", rate=True):
        yield f"The rate ranged {ranged}."


def steps_sentences(results: Results) -> Iterator[str]:
    overall = results.overall.iloc[0]
    if not results.steps_matter:
        return
    if overall["successes"]:
        mean = number(overall["steps"]) + " steps on average"
        yield f"A success took {mean}{apa.interval(apa.limits(overall, 'steps'))}."
    if ranged := spread(results, results.outcomes, "steps"):
        yield f"The mean ranged {ranged}."


def benchmark_sentences(results: Results) -> Iterator[str]:
    rows, overall = results.benchmarks, results.overall.iloc[0]
    if rows.empty:
        return
    every = f"Over all {results.words.many}, failed ones included,"
    if (best := _shared_teacher(results)) is not None:
        extra = [
            overall[f"all_steps{end}"] - best["teacher_steps"] for end in ("", "_low", "_high")
        ]
        yield (
            f"{every} participants took {number(overall['all_steps'])} steps on average and the "
            f"{best['teacher']} {number(best['teacher_steps'])} under the same limit, a difference "
            f"of {number(extra[0])}{apa.interval(apa.amounts(extra[1], extra[2], rate=False))}."
        )
        return
    teachers = listed(rows["teacher"].unique(), "or")
    first = rows.iloc[0]
    where = f" in {listed(map(results.labels.__getitem__, rows['condition']))}"
    extent = spread(results, rows, "extra_steps")
    extent = f"ranged {extent}" if extent else f"was {number(first['extra_steps'])}{where}"
    yield (
        f"{every} participants’ mean number of steps minus that of the {teachers} under the same "
        f"limit {extent}."
    )


def plain_outcomes(results: Results) -> Iterator[str]:
    """For the report's opening."""
    overall, words = results.overall.iloc[0], results.words
    achieved = words.achieved.replace("{}", percent(overall["success"], 0))
    if (best := _shared_teacher(results)) is None:
        yield f"{who(results)} {achieved}."
        return
    yield (
        f"{who(results)} {achieved}, and took {number(overall['all_steps'], 1)} steps per "
        f"{words.one} where the {best['teacher']} takes {number(best['teacher_steps'], 1)}."
    )
