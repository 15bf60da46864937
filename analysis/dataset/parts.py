"""A data set in parts of whole people, which can be worked on side by side."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from analysis.dataset.model import Dataset

PEOPLE_A_PART = 100
PERSONAL_TABLES = ("participants", "rounds", "trials", "survey", "ratings", "quiz")


def in_parts(dataset: Dataset) -> list[Dataset]:
    """At least one. Rows keep their index and their `row`."""
    people = dataset.participants["participant"]
    part_of = pd.Series(np.arange(len(people)) // PEOPLE_A_PART, people)
    parts: list[dict[str, Any]] = [{} for _ in range(0, len(people) or 1, PEOPLE_A_PART)]
    for name in PERSONAL_TABLES:
        if (table := getattr(dataset, name)) is not None:
            groups = dict(iter(table.groupby(table["participant"].map(part_of).to_numpy())))
            for number, part in enumerate(parts):
                part[name] = groups.get(number, table.iloc[:0])
    return [replace(dataset, **part) for part in parts]
