"""A server's clock can be set back. No duration across that moment is known."""

from operator import itemgetter

from analysis.dataset.writing import Record

_ENDS = ("task_finished_ms", "completed_ms")


def with_true_times(record: Record) -> Record:
    """The record, or if its times run backwards, a copy with every duration empty."""
    person, rows, joined = record.participant, record.rows, record.joined_trials
    times = [0, *(row["elapsed_ms"] for table in ("quiz", "trials") for row in rows[table])]
    times += map(itemgetter(1), joined)
    times += (person[name] for name in _ENDS if person[name] is not None)
    if times == sorted(times):
        return record
    return Record(
        {**person, **dict.fromkeys(_ENDS)},
        {table: [{**row, "elapsed_ms": None} for row in rows[table]] for table in rows},
        [(cells, "", time, rest) for cells, _, time, rest in joined],
        record.kept,
    )
