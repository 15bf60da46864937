"""The mean of each column that a task declares for its rounds."""

from dataclasses import dataclass, replace

import pandas as pd

from analysis.results.kinds import Measures
from analysis.results.record import Results
from analysis.results.summaries import estimate
from teaching.tasks.columns import Column


@dataclass(frozen=True, eq=False)
class Means:
    measures: pd.DataFrame


def own_columns(results: Results) -> list[Column]:
    """Those that the data have, and that may be shared."""
    declared = (column for each in results.studies for column in each.design.kind.round_columns)
    named = {column.name: column for column in declared if not column.private}
    return [column for name, column in named.items() if name in results.rounds]


def summarise(results: Results) -> Results:
    table = results.outcomes[["condition"]].set_index("condition")
    for column in own_columns(results):
        if column.kind == "flag":
            table = table.join(estimate(results.rounds, column.name))
        elif column.kind in ("whole", "number"):
            limits = column.low, column.high
            table = table.join(estimate(results.rounds, column.name, limits=limits))
    return replace(
        results, own=Means(table.reset_index() if len(table.columns) else pd.DataFrame())
    )


MEASURES = Measures(summarise=summarise)
