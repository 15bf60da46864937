"""Reading the logs of trials, which are nearly all of an export."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import orjson
from sqlalchemy import (
    Boolean,
    ColumnElement,
    Connection,
    Integer,
    Select,
    Table,
    cast,
    func,
    select,
)

from analysis.dataset.tables import tables
from analysis.dataset.writing import MILLISECOND, JoinedTrial, Row, timed
from app.storage.logs import SHARED, log_of
from teaching.tasks.design import Design, Round
from teaching.tasks.kinds import Condition


def belongs_to(table: Table, ids: Sequence[int]) -> ColumnElement[bool]:
    who = table.c.participant_id
    # The range says how few rows these are. PostgreSQL, when it has no statistics yet, as after
    # a restore, would otherwise read the whole table for each batch.
    return who.in_(ids) & who.between(min(ids), max(ids))


class Visit(NamedTuple):
    """One person's time in the study."""

    start: datetime
    design: Design
    schedule: Sequence[Round]


class TrialReader:
    def __init__(self, connection: Connection, designs: Sequence[Design]) -> None:
        self._connection, self._kind = connection, designs[-1].kind
        self._log = log_of(self._kind)
        self._table = self._log.table
        self._joining = self._joining_query() if self._can_join(designs) else None

    def sizes(self) -> dict[int, int]:
        who = self._table.c.participant_id
        return dict(self._connection.execute(select(who, func.count()).group_by(who)).all())

    def read(
        self, visits: Mapping[int, Visit]
    ) -> tuple[dict[int, list[Row]], dict[int, list[JoinedTrial]]]:
        """Each person's trials: as cells, or else already joined."""
        theirs = belongs_to(self._table, list(visits))
        if self._joining is not None:
            return {}, self._joined(self._joining.where(theirs), visits)
        chosen = select(self._table).where(theirs).order_by(*self._table.primary_key)
        found: dict[int, list[Row]] = defaultdict(list)
        for (who, number), rows in groupby(
            self._connection.execute(chosen).all(), itemgetter(0, 1)
        ):
            found[who] += self._cells(visits[who], visits[who].schedule[number - 1], rows)
        return found, {}

    def _cells(self, visit: Visit, round: Round, rows: Iterable[Any]) -> Iterator[Row]:
        placed = {self._kind.keys.round: round.number, "condition": round.condition}
        placed["practice"] = round.practice
        packed = self._packed(visit.design.condition(round.condition, round.practice))
        for row in rows:
            yield {
                **self._log.cells(row),
                **dict(zip(packed, orjson.loads(row.q_values) if packed else (), strict=True)),
                **placed,
                **timed(visit.start, row.recorded_at),
                "step": row.step,
                "response_ms": row.response_ms,
            }

    def _packed(self, condition: Condition) -> list[str]:
        """The columns whose cells a typed log keeps together, as one array."""
        names = [] if self._log is SHARED else [each.name for each in condition.trial_columns()]
        return [name for name in names if name not in self._table.c]

    def _can_join(self, designs: Sequence[Design]) -> bool:
        """Only if a stored row, with its array at the end, is laid out as the export is."""
        if self._log is SHARED or any(d.practice_rounds or len(d.orders) > 1 for d in designs):
            return False
        names = tables(designs)["trials"].names
        last = names[names.index("recorded_at") + 1 :]
        arrays = [self._packed(condition) for each in designs for condition in each.conditions]
        return last in arrays and all(each == last[: len(each)] for each in arrays)

    def _joining_query(self) -> Select[int, str, str, str]:
        """The database spells the cells, several times faster than making objects of them would."""
        table, own = self._table, (each.name for each in self._kind.trial_columns)
        stored = table.c[self._kind.keys.round, "step", *own, "response_ms"]
        plain = [cast(each, Integer) if isinstance(each.type, Boolean) else each for each in stored]
        if self._connection.dialect.name == "sqlite":
            layout = ",".join("%d" if isinstance(each.type, Integer) else "%s" for each in plain)
            cells = func.printf(layout, *plain)
            time = func.replace(table.c.recorded_at, " ", "T")
        else:
            cells = func.concat_ws(",", *plain)
            in_utc = func.timezone("UTC", table.c.recorded_at)
            time = func.to_char(in_utc, 'YYYY-MM-DD"T"HH24:MI:SS.US')
        chosen = select(table.c.participant_id, cells, time.concat("+00:00"), table.c.q_values)
        return chosen.order_by(*table.primary_key)

    def _joined(
        self, query: Select[int, str, str, str], visits: Mapping[int, Visit]
    ) -> dict[int, list[JoinedTrial]]:
        # The driver's own tuples: no column needs converting, and wrapping each row is slow.
        with self._connection.execute(query) as result:
            rows = result.cursor.fetchall()
        found: dict[int, list[JoinedTrial]] = {}
        parse = datetime.fromisoformat
        for who, theirs in groupby(rows, itemgetter(0)):
            start = visits[who].start
            found[who] = [
                (cells, (parse(time) - start) // MILLISECOND, time, values[1:-1])
                for _, cells, time, values in theirs
            ]
        return found
