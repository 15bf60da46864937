"""Who took part and who was analysed: the section, and the Method's paragraph."""

from collections.abc import Iterator

import pandas as pd
from markupsafe import Markup

from analysis.models.inference import listed
from analysis.report.apa import number, percent, stat, whole
from analysis.report.blocks import Section, Table, paragraph
from analysis.report.tables import Columns, label, show, table
from analysis.results.record import Results
from analysis.wording import counted

MOST_SIZES = 12


def _reasons(results: Results) -> dict[str, tuple[str, str]]:
    """For each reason that applied to someone: its heading, and what follows "who"."""
    return {key: texts for key, texts in _wording(results).items() if results.flow[key].any()}


def attention_rule(misses: int) -> str:
    return (
        f"failed more than {counted(misses, 'attention check')}"
        if misses
        else "failed an attention check"
    )


def _wording(results: Results) -> dict[str, tuple[str, str]]:
    words = results.words
    allowed = {each.attention_misses for each in results.studies}
    attention = (
        attention_rule(*allowed) if len(allowed) == 1 else "failed too many attention checks"
    )
    return {
        "withdrew": ("Withdrew", "withdrew"),
        "erased": ("Data erased", "had their data erased"),
        "quiz": ("Gave up on the quiz", "gave up on the quiz"),
        "incomplete": ("Did not finish", f"did not finish every {words.one}"),
        "in_progress": ("Still taking part", "had yet to finish"),
        "error": ("Experiment error", "had an experiment error"),
        "attention": ("Inattentive", attention),
        "idle": ("Idle", words.idle),
        "researcher": (
            ("Excluded by the researcher", "had data that the researchers chose to exclude")
            if results.replayed
            else ("Marked as excluded", "had been marked for exclusion")
        ),
    }


def sample_section(results: Results) -> Section:
    return Section("sample", "Sample", [_flow(results), _orders(results), _bounds(results)])


def _flow(results: Results) -> Table:
    flow, reasons = results.flow, _reasons(results)
    rows = [row | {"label": label(results)(row)} for row in flow.to_dict("records")]
    if len(rows) > 1:
        rows.append({"label": "All", **flow.sum(numeric_only=True).to_dict()})
    columns: Columns = {
        "Group" if results.is_within else "Condition": show("label", str),
        "Assigned" if results.replayed else "In the table": show("assigned", whole),
        **{heading: show(key, whole) for key, (heading, _) in reasons.items()},
        "Analysed": show("analysed", whole),
    }
    note = [
        "Each person left out is counted once, under one reason." * bool(reasons),
        "An experiment error is a task that stopped on a fault, or a log that fails replay."
        * ("error" in reasons),
        f"Idle participants {results.words.idle}." * ("idle" in reasons),
        "A bare table has no log to replay, so no rule of exclusion was applied."
        * (not results.replayed),
    ]
    return table("flow", "From assignment to analysis", rows, columns, paragraph(note))


def _orders(results: Results) -> Table:
    people = results.participants.reindex(columns=["condition", "block_order", "exclusion_reason"])
    analysed = people[people["exclusion_reason"] == ""]
    counts = analysed.groupby(["condition", "block_order"], observed=True).size()
    columns: Columns = {
        "Group": label(results),
        "Order": show("block_order", lambda order: order.replace(" ", ", then ")),
        "Analysed": show("analysed", whole),
    }
    rows = counts.reset_index(name="analysed")
    return table("orders", "The orders in which people met the levels", rows, columns, words=2)


def _bounds(results: Results) -> Table:
    one, many = results.words.one, results.words.many
    people = results.participants.groupby("condition", observed=True)
    key = results.keys.rounds
    rates = people["successes"].sum() / people[key].sum().replace(0, pd.NA)
    rows = results.flow.merge(results.bounds).join(rates.rename("success"), on="condition")
    columns: Columns = {
        "Group" if results.is_within else "Condition": label(results),
        "Dropped out": lambda row: f"{row['dropped_out']:,} ({percent(row['dropout_rate'])})",
        f"{many.capitalize()} planned": show(f"planned_{key}", whole),
        "Outcome unknown": show(f"unknown_{key}", whole),
        "Success, analysed": show("success", percent),
        "Success, everyone assigned": lambda row: " to ".join(
            dict.fromkeys(percent(row[end]) for end in ("lowest", "highest"))
        ),
    }
    note = (
        f"The bounds take every {one} with an unknown outcome first as a failure, then as a "
        "success. They allow for missing data, not for sampling error. Excluded participants’ "
        f"finished {many} count as they ended, unless they withdrew or their log fails replay."
    )
    return table("bounds", "Drop-out, and how far it could move each rate", rows, columns, note)


def participant_sentences(results: Results) -> Iterator[str]:
    flow, words = results.flow.sum(numeric_only=True).astype(int), results.words
    if results.simulated:
        yield "The participants were simulated; no people took part."
    elif results.test_runs:
        yield "The data include test runs (previews and bots), which are not real participants."
    noun = "simulated participant" if results.simulated else "participant"
    yield from results.selection
    opening = "That left" if results.selection else "The data set held"
    yield f"{opening} {counted(flow['assigned'], noun)}."
    if reasons := [f"{flow[key]:,} who {why}" for key, (_, why) in _reasons(results).items()]:
        yield f"We excluded {listed(reasons)}."
    for reason, kept in results.put_back.items():
        others = " more" * bool(flow[reason])
        yield f"We chose to keep {kept:,}{others} who {_wording(results)[reason][1]}."
    yield (
        f"We analysed {counted(len(results.rounds), words.one, words.many)} from "
        f"{counted(flow['analysed'], noun)}{_group_sizes(results)}."
    )
    # Answers to a question that was reworded are not pooled, and their section has each.
    ages = [answers for answers in results.survey if answers.question == "age"]
    if len(ages) == 1 and ages[0].numbers.get("std") is not None:
        mean, spread = (number(ages[0].numbers[key], 1) for key in ("mean", "std"))
        who = "All" if ages[0].answered == flow["analysed"] else f"Of these, {ages[0].answered:,}"
        yield Markup("{} gave their age ({}, {}).").format(who, stat("M", mean), stat("SD", spread))


def _group_sizes(results: Results) -> str:
    groups = results.flow[results.flow["analysed"] > 0]
    sizes = groups["analysed"]
    if len(groups) < 2:
        return ""
    if sizes.nunique() == 1:
        return f" ({sizes.min():,} in each of {len(groups)} groups)"
    if len(groups) > MOST_SIZES:
        return f" ({sizes.min():,} to {sizes.max():,} in each of {len(groups)} groups)"
    each = (f"{row['analysed']:,} for {label(results)(row)}" for row in groups.to_dict("records"))
    return f" ({listed(each)})"
