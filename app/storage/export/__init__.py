"""Export one snapshot of the database, a batch of people at a time."""

from collections.abc import Callable, Iterator
from pathlib import Path

from analysis.dataset.manifest import Manifest
from analysis.dataset.public import Publisher
from analysis.dataset.writing import Contents, Record, write_dataset
from app.storage.database import Database
from app.storage.export.snapshot import Snapshot
from app.storage.tables.base import now


def export_dataset(
    database: Database,
    out: Path,
    *,
    include_tests: bool = False,
    task: str | None = None,
    public: bool = False,
    replace: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Manifest:
    with database.read() as connection:
        snapshot = Snapshot(connection, include_tests, task)
        people, waves, changes = snapshot.people, snapshot.waves(), snapshot.changes()
        publisher = None
        if public:
            publisher = Publisher(snapshot.studies, people, snapshot.survey_answers())
            people = publisher.people
            changes = [publisher.change(change, waves) for change in changes]

        def records() -> Iterator[Record]:
            done = 0
            progress(done, len(people))
            for batch in snapshot.batches(people):
                yield from map(publisher.record, batch) if publisher else batch
                done += len(batch)
                progress(done, len(people))

        origin = "Exported for sharing." if public else f"Exported {now():%Y-%m-%d %H:%M} UTC."
        contents = Contents(
            snapshot.studies,
            origin + " Previews and bots are included." * include_tests,
            records(),
            waves,
            changes,
            simulated=snapshot.simulated,
            public=public,
            tests_left_out=snapshot.tests_left_out,
            other_tasks=snapshot.other_tasks,
        )
        return write_dataset(out, contents, replace)
