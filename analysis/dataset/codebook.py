"""An export's README and its Psych-DS description, both made from the column declarations."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from analysis.dataset.columns import Table
from analysis.dataset.manifest import MANIFEST, Manifest, study_file
from analysis.dataset.model import StudySettings
from analysis.dataset.questions import Question, values_of
from analysis.dataset.wording import wording_of
from teaching.tasks.columns import Column
from teaching.tasks.kinds import Kind

SIMULATED = "Every participant here is simulated. Nothing in this data set describes real people."
PRIVATE = (
    "This copy holds exact times, free text and researchers' notes. To share the data, make "
    "another with `pawlab export --public`."
)
PUBLIC = (
    "This copy is for sharing. It has fresh pseudonyms in a fresh order, times counted from each "
    "person's consent, and no free text or notes. Demographic numbers are in bands, and rare "
    "demographic answers are `withheld`, as is the next rarest where one could be worked out "
    "by elimination. People who withdrew or were erased have one row in "
    "participants, with no responses; its other flags are 0 and carry no information."
)
USE = f"""\
## Use

| To | Run in this folder |
|---|---|
| Recompute every trial and outcome | `pawlab verify .` |
| Write the report | `pawlab analyze . --out ../report` |
| Refit both mixed models in R | `Rscript analysis/refit.R` |

The files are UTF-8 with commas. Flags are 0 or 1, and an empty cell means that there is no value.
For results, keep the rows with `excluded` 0, `is_test` 0 and, where there is one, `practice` 0. In
free text, an apostrophe at the start, or after a semicolon, tab or line break, was added to stop a
spreadsheet from converting what follows. `{MANIFEST}` has each file's row count and checksum."""

_KINDS = {"whole": "whole number", "flag": "0 or 1", "time": "ISO 8601 time", "name": "label"}


def describe(manifest: Manifest, tables: Iterable[Table], kind: Kind) -> dict[str, Any]:
    """The JSON-LD of `dataset_description.json`."""
    uses: dict[str, dict[str, Column]] = {}
    for table in tables:
        for column in table.columns:
            uses.setdefault(column.name, {})[table.name] = column
    wording = wording_of(kind)
    return {
        "@context": "https://schema.org/",
        "@type": "Dataset",
        "name": _title(manifest),
        "description": " ".join(
            [SIMULATED] * manifest.simulated + [wording.about, manifest.origin]
        ),
        **({"citation": wording.citation} if wording.citation else {}),
        "keywords": ["machine teaching"] + ["simulated"] * manifest.simulated,
        "variableMeasured": [_variable(name, where) for name, where in uses.items()],
    }


def _variable(name: str, uses: dict[str, Column]) -> dict[str, str]:
    first = next(iter(uses.values()))
    meaning = first.meaning
    if any(column.meaning != meaning for column in uses.values()):
        meaning = " ".join(f"In {table}: {column.meaning}" for table, column in uses.items())
    variable = {"@type": "PropertyValue", "name": name, "description": meaning}
    return variable | ({"unitText": first.unit} if first.unit else {})


def readme(manifest: Manifest, tables: Sequence[Table], studies: Sequence[StudySettings]) -> str:
    kind = studies[-1].design.kind
    files = [(f"`{each.file}`", f"{manifest.row_counts[each.name]:,}") for each in tables]
    versions = [
        (f"`{study_file(study.version)}`", str(study.design.rounds), ", ".join(study.conditions))
        for study in studies
    ]
    parts = [
        f"# {_plain(_title(manifest))}",
        *[f"**{SIMULATED}**"] * manifest.simulated,
        f"{manifest.origin} Written by Pawlab {manifest.software}, in the Psych-DS layout.",
        *([PUBLIC] if manifest.public else [PRIVATE] * (not manifest.simulated)),
        _grid(("File", "Rows"), files),
        USE,
        "## Study versions",
        _grid(
            (
                "Settings and texts",
                f"{kind.nouns.rounds.capitalize()} in each condition",
                "Conditions",
            ),
            versions,
        ),
        "## Codebook",
    ]
    for table in tables:
        rows = [(f"`{each.name}`", _values(each), each.meaning) for each in table.columns]
        parts += [f"### {table.name}", table.meaning, _grid(("Column", "Values", "Meaning"), rows)]
    questions = {
        (page, f"`{name}`", *map(_plain, _wording(question))): None
        for study in studies
        for page in ("quiz", "ratings", "survey")
        for name, question in getattr(study, page).items()
    }
    if questions:
        parts += ["### Questions", _grid(("Table", "`question`", "Prompt", "Answers"), questions)]
    return "\n\n".join(parts) + "\n"


def _wording(question: Question) -> tuple[str, str]:
    """The prompt, and what its answers mean."""
    prompt = " ".join([question["prompt"], *question.get("row", ())[1:]])
    if question["options"]:
        pairs = zip(values_of(question), question["options"], strict=True)
        return prompt, "; ".join(": ".join(dict.fromkeys(pair)) for pair in pairs)
    if question["kind"] == "text":
        return prompt, "text"
    labels = f": {'; '.join(question['labels'])}" if "labels" in question else ""
    return prompt, f"{question['min']} to {question['max']}{labels}"


def _title(manifest: Manifest) -> str:
    return manifest.name + " (simulated participants)" * manifest.simulated


def _values(column: Column) -> str:
    values = ", ".join(column.choices) or _KINDS.get(column.kind, column.kind)
    return values + f" ({column.unit})" * bool(column.unit)


def _plain(text: str) -> str:
    """A researcher's text, on one line and with no meaning to Markdown."""
    return re.sub(r"[\\`*_\[\]<>|&]", r"\\\g<0>", " ".join(text.split()))


def _grid(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))
