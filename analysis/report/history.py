"""How the study was run: its tables, and its sentences in the Method."""

from collections.abc import Iterator

from analysis.report.apa import whole
from analysis.report.blocks import Block
from analysis.report.tables import show, table
from analysis.results.history import run_blind
from analysis.results.record import Results


def history_sentences(results: Results) -> Iterator[str]:
    yield from results.history


def history_blocks(results: Results) -> Iterator[Block]:
    versions = {
        "Wave": show("wave", str),
        "Study version": show("study_version", str),
        "Run blind": lambda row: run_blind(row["joined_blind"], row["assigned"]),
        "Assigned": show("assigned", whole),
        "Analysed": show("analysed", whole),
    }
    yield table("versions", "Waves and study versions", results.versions, versions, words=3)
    words = {
        "changed_at": "When (UTC)",
        "action": "Change",
        "subject": "Of",
        "actor": "By",
        "detail": "Detail",
    }
    changes = {title: show(name, str) for name, title in words.items() if name in results.changes}
    if "changed_at" in results.changes:
        changes["When (UTC)"] = lambda row: row["changed_at"][:16].replace("T", " ")
    columns = changes | {"Enrolled by then": show("enrolled", whole)}
    yield table(
        "changes", "Every change after launch", results.changes, columns, words=len(changes)
    )
    if results.replayed and results.changes.empty:
        yield "No change after launch was recorded."
