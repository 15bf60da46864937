"""How people taught: their feedback, what it cost, and the account that fits it."""

from collections.abc import Iterator

from markupsafe import Markup

from analysis.report.apa import number, percent, whole
from analysis.report.blocks import Block, Figure, Notice, Section, Table
from analysis.report.tables import estimate, label, show, table
from analysis.results.record import Results
from analysis.tasks.feedback import teaching_figures as figures
from analysis.tasks.feedback.days_figures import can_map, gardens
from analysis.tasks.feedback.teachers import not_exact
from teaching.feedback.accounts import VERDICTS


def teaching_section(results: Results) -> Section:
    own, inexact = results.own, not_exact(results)
    feedback = Figure(
        "feedback",
        "Feedback by tile and action",
        figures.feedback,
        "A grid of the mean feedback for each condition, tile and action.",
        "Outlined cells are the actions to be taught. Tiles count from 0, left to right and then "
        "down. “Do nothing” counts as 0, and a blank cell was never seen.",
        shown=not own.feedback.empty and not _all_mapped(results),
    )
    regret = Figure(
        "regret",
        "Regret (exploratory)",
        figures.regret,
        "Mean regret and out-of-reach cost per dog in each condition, and box plots of "
        "participants’ regret.",
        "A feedback’s regret is the expected steps that it cost, against the best order of the "
        "dog’s values that the control could reach. The cost of the best order of all being out of "
        "reach is kept apart, as it depends on the learner. Both are summed over a dog’s steps, "
        "failed dogs included, and the optimal teacher’s regret is zero. Lines in A are 95% "
        "confidence intervals; boxes in B are quartiles.",
        shown=not own.regret.empty,
    )
    accounts = Figure(
        "accounts",
        "The account that best fits each participant (exploratory)",
        figures.accounts,
        "Stacked bars of the share of participants that each account fits best. The next table "
        "has the counts.",
        "A choice model scores all of a participant’s feedback under each account, allowing for "
        "lapses, imprecision and a mistaken idea of the learner. "
        "The best fit is only the best of these few, and describes the feedback given, not "
        "what the person believed."
        + " Planning is offered only where the task has an exact optimum."
        * bool(inexact),
        shown=not own.accounts.empty,
    )
    blocks: list[Block] = [
        "These measures are not among the paper’s analyses, and carry no significance tests.",
        feedback,
        regret,
        Notice("Regret is left out", inexact * results.replayed),
        _strategies(results),
        accounts,
        _accounts(results),
    ]
    return Section("teaching", "How they taught", blocks, tag="Exploratory")


def _all_mapped(results: Results) -> bool:
    """Whether the section on days has drawn everyone's feedback already."""
    return can_map(results) and len(gardens(results)) == len(results.outcomes)


def _strategies(results: Results) -> Table:
    columns = {
        "Condition": label(results),
        "Regret": estimate("regret"),
        "Out of reach": estimate("out_of_reach"),
        "Led away first": estimate("led_away", rate=True),
        "Rewarded a positive cycle": estimate("positive_cycle", rate=True),
    }
    note = Markup(
        "With 95% confidence intervals. <i>Led away first</i>: the teacher pushed the dog away "
        "from home before ever rewarding a homeward move. <i>Positive cycle</i>: the dog came back "
        "to a tile, without going home, at a net reward."
    )
    rows = results.own.strategies.dropna(subset="led_away").merge(results.own.regret, how="left")
    return table("strategies", "Scores and strategies, per dog", rows, columns, note)


def _accounts(results: Results) -> Table:
    counts = results.own.accounts.pivot(index="condition", columns="account", values="participants")
    rows = counts.reindex([name for name in results.labels if name in counts.index]).reset_index()
    columns = {heading: show(name, whole) for name, heading in VERDICTS.items()}
    title = "Participants best fitted by each account"
    return table("accounts", title, rows, {"Condition": label(results), **columns})


def teaching_sentences(results: Results) -> Iterator[str]:
    scored = results.rounds.dropna(subset="regret")
    if not scored.empty:
        where = (
            "" if len(scored) == len(results.rounds) else ", where the task has an exact optimum"
        )
        yield (
            "Against the best feedback within reach, participants’ choices cost "
            f"{number(scored['regret'].mean())} expected steps per dog (regret){where}; a further "
            f"{number(scored['out_of_reach'].mean())} were lost because the best order of the "
            "dog’s values was out of reach."
        )
    marked = results.rounds.dropna(subset="led_away")
    if not marked.empty:
        led, cycled = (percent(marked[name].mean()) for name in ("led_away", "positive_cycle"))
        yield (
            f"Participants first led the dog away from home with {led} of the dogs, and rewarded a "
            f"positive cycle in {cycled}."
        )
