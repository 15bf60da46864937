"""The page's sortable table of every dog."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from analysis.report import apa
from analysis.report.apa import number, whole
from analysis.report.tables import Table
from analysis.results.record import Results


def dog_table(results: Results) -> Table:
    """Every dog, built a column at a time because there may be very many."""
    dogs = results.dogs
    failed = (~dogs["success"]).tolist()

    def over(column: str, digits: int) -> list[str]:
        texts = _each(dogs[column], lambda value: number(value, digits, "+"))
        return [
            f"≥ {x}" if at_least and x != apa.MISSING else x
            for x, at_least in zip(texts, failed, strict=True)
        ]

    def yes_no(flag: Any) -> str:
        return apa.MISSING if pd.isna(flag) else "yes" if flag else "no"

    computed = "Over optimum" if results.baselines["exact"].all() else "Over computed"
    columns = {
        "Participant": ("participant", dogs["participant"].tolist()),
        "Condition": ("condition", _each(dogs["condition"], results.labels.__getitem__)),
        "Dog": ("dog", _each(dogs["dog"], whole)),
        "Trained": ("success", _each(dogs["success"], yes_no)),
        "Steps": ("steps", _each(dogs["steps"], whole)),
        "Over published": ("over_published", over("over_published", 0)),
        computed: ("over_computed", over("over_computed", 2)),
        "Regret": ("regret", _each(dogs["regret"], number)),
        "Out of reach": ("out_of_reach", _each(dogs["out_of_reach"], number)),
        "Led away": ("led_away", _each(dogs["led_away"], yes_no)),
        "Positive cycle": ("positive_cycle", _each(dogs["positive_cycle"], yes_no)),
    }
    kept = {title: cells for title, (name, cells) in columns.items() if dogs[name].notna().any()}
    return Table(list(kept), list(zip(*kept.values(), strict=True)), words=2)


def _each(values: "pd.Series[Any]", show: Callable[[Any], str]) -> list[str]:
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    texts = [show(value) for value in distinct]
    return [texts[code] for code in codes]
