"""What differed between the conditions: in the Method, and as a table."""

import json
from collections.abc import Callable, Iterator, Sequence
from textwrap import shorten
from typing import Any

from analysis.models.inference import listed
from analysis.report.blocks import Table
from analysis.results.conditions import ConditionFacts
from analysis.results.record import Results
from analysis.results.texts import Difference, text_differences

LONGEST_QUOTATION = 300
MOST_QUOTED = 6
NOT_THE_TASK = {"name", "weight"}


def varying(conditions: Sequence[ConditionFacts], describe: Callable[[Any], str]) -> str:
    """One description of their settings if all share it, or else each with its conditions."""
    return _each_with_its_users({x.label: describe(x.settings) for x in conditions if x.settings})


def _each_with_its_users(descriptions: dict[str, str]) -> str:
    users: dict[str, list[str]] = {}
    for label, text in descriptions.items():
        users.setdefault(text, []).append(label)
    if len(users) == 1:
        return next(iter(users))
    *first, last = (f"{text} ({', '.join(names)})" for text, names in users.items())
    return f"{', '.join(first)}{',' * (len(first) > 1)} or {last}"


def settings_of(facts: ConditionFacts) -> dict[str, str]:
    """Each setting as the study file writes it."""
    given = facts.settings.model_dump(mode="json", exclude=NOT_THE_TASK) if facts.settings else {}
    return {
        key: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for key, value in given.items()
    }


def settings_table(results: Results) -> Table:
    known = {each.label: settings_of(each) for each in results.conditions if each.settings}
    keys = list(dict.fromkeys(key for settings in known.values() for key in settings))
    rows = [[name, *(own.get(key, "") for key in keys)] for name, own in known.items()]
    return Table("conditions", "Conditions", ["Condition", *keys], rows, words=len(keys) + 1)


def design_sentences(results: Results) -> Iterator[str]:
    """What the task's own sentences leave unsaid: the texts."""
    conditions = results.conditions
    if len(conditions) < 2:
        return
    alike = all(settings_of(each) == settings_of(conditions[0]) for each in conditions)
    differences = _differences(results)
    if differences:
        places = listed(dict.fromkeys(each.place for each in differences))
        yield f"The conditions {'differed only' if alike else 'also differed'} in their {places}."
    elif alike:
        yield "The conditions had the same task settings."
    for each in differences:
        quoted = {
            label: f"“{shorten(text, LONGEST_QUOTATION, placeholder=' …')}”" if text else "nothing"
            for label, text in each.passages.items()
        }
        if len(set(quoted.values())) <= MOST_QUOTED:
            wording = _each_with_its_users(quoted)
            yield f"Where the {each.place} differed, participants read {wording}."


def _differences(results: Results) -> list[Difference]:
    found: list[Difference] = []
    for study in results.studies:
        names = {
            each.label: {"condition": each.settings.name}
            for each in results.conditions
            if each.settings == study.conditions.get(each.settings.name)
        }
        found += [each for each in text_differences(study, names) if each not in found]
    return found
