"""What differed between the conditions: in the Method, and as a table."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from textwrap import shorten
from typing import Any

from analysis.models.inference import listed
from analysis.report.blocks import Table
from analysis.results.conditions import NOT_THE_TASK, ConditionFacts
from analysis.results.record import Results
from analysis.results.texts import Difference, text_differences
from teaching.tasks.factors import Factor

LONGEST_QUOTATION = 300
MOST_QUOTED = 6


def varying(conditions: Sequence[ConditionFacts], describe: Callable[[Any], str]) -> str:
    """One description of their settings if all share it, or else each with its conditions."""
    return _each_with_its_users([(x, describe(x.settings)) for x in conditions if x.settings])


def _each_with_its_users(described: Sequence[tuple[ConditionFacts, str]]) -> str:
    """The users are the levels of a factor, if that one alone decides."""
    users: dict[str, dict[str, None]] = {}
    factors = described[0][0].levels if len(described[0][0].levels) > 1 else {}
    deciding = (
        factor
        for factor in factors
        if len({(x.levels.get(factor), text) for x, text in described})
        == len({x.levels.get(factor) for x, _ in described})
    )
    factor = next(deciding, "")
    for each, text in described:
        users.setdefault(text, {})[each.levels.get(factor, each.label)] = None
    if len(users) == 1:
        return next(iter(users))
    *first, last = (f"{text} ({', '.join(names)})" for text, names in users.items())
    return f"{', '.join(first)}{',' * (len(first) > 1)} or {last}"


def factor_sentence(factors: Sequence[Factor], conditions: int, had: str = "had") -> str:
    if not factors:
        return f"The study {had} {conditions} conditions, between participants." * (conditions > 1)
    shape = " × ".join(str(len(each.levels)) for each in factors)
    parts = listed(
        f"{each.name} ({listed(each.levels, 'or')}; {'within' if each.within else 'between'} "
        "participants)"
        for each in factors
    )
    if len(factors) == 1:
        return f"The study {had} one factor, {parts}."
    return f"The study {had} a {shape} design, crossing {parts}."


def settings_of(settings: Any) -> dict[str, str]:
    """Each setting as the study file writes it."""
    given = settings.model_dump(mode="json", exclude=NOT_THE_TASK)
    return {
        key: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for key, value in given.items()
    }


def settings_table(results: Results) -> Table:
    known = {each.label: settings_of(each.settings) for each in results.conditions if each.settings}
    keys = list(dict.fromkeys(key for settings in known.values() for key in settings))
    rows = [[name, *(own.get(key, "") for key in keys)] for name, own in known.items()]
    head = ["Condition", *keys]
    return without_repeats(Table("conditions", "Conditions", head, rows, words=len(head)))


def without_repeats(table: Table) -> Table:
    """What every condition shares goes in the note, as long as something else remains."""
    columns = list(zip(table.head, *table.rows, strict=True))
    varied = [place for place, (_, *cells) in enumerate(columns) if len(set(cells)) > 1]
    if len(varied) < 2:
        return table
    shared = [f"{each[0]} = {each[1]}" for place, each in enumerate(columns) if place not in varied]
    head, *rows = zip(*(columns[place] for place in varied), strict=True)
    note = f"In every condition: {'; '.join(shared)}." * bool(shared)
    words = sum(place < table.words for place in varied)
    return replace(table, head=head, rows=rows, note=note, words=words)


def design_sentences(results: Results) -> Iterator[str]:
    """What the task's own sentences leave unsaid: the texts."""
    conditions = results.conditions
    if len(conditions) < 2:
        return
    alike = all(
        settings_of(each.settings) == settings_of(conditions[0].settings) for each in conditions
    )
    differences = _differences(results)
    if differences:
        places = listed(dict.fromkeys(each.place for each in differences))
        yield f"The conditions {'differed only' if alike else 'also differed'} in their {places}."
    elif alike:
        yield "The conditions had the same task settings."
    for each in differences:
        read = [(x, each.passages[x.name]) for x in conditions if x.name in each.passages]
        tasks = {str(settings_of(facts.settings)): text for facts, text in read}
        # A passage that merely follows a setting, which has been described, is not worth quoting.
        follows = all(tasks[str(settings_of(facts.settings))] == text for facts, text in read)
        if not follows and len({text for _, text in read}) <= MOST_QUOTED:
            wording = _each_with_its_users([(facts, _quotation(text)) for facts, text in read])
            yield f"Where the {each.place} differed, participants read {wording}."


def _quotation(markdown: str) -> str:
    text = re.sub(r"!\[[^]]*]\([^)]*\)|#+ |\*", "", markdown)
    return f"“{shorten(text, LONGEST_QUOTATION, placeholder=' …')}”" if markdown else "nothing"


def _differences(results: Results) -> list[Difference]:
    found: list[Difference] = []
    for study in results.studies:
        names = {
            each.name: {"condition": each.name_in_study, **each.levels}
            for each in results.conditions
            if each.name_in_study in study.conditions
            and (each.study == study or each.name == each.name_in_study)
        }
        found += [each for each in text_differences(study, names) if each not in found]
    return found
