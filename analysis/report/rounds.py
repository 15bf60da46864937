"""The page's sortable table of every round."""

from analysis.report.apa import MISSING, number, whole
from analysis.report.blocks import Chapter, Table
from analysis.report.tables import texts, yes_no
from analysis.results.record import Results


def rounds_table(results: Results, chapter: Chapter, most: int) -> Table:
    rounds, words = results.rounds.head(most), results.words
    columns = {
        "Participant": rounds["participant"].tolist(),
        "Condition": texts(rounds["condition"], results.labels.__getitem__),
        words.one.capitalize(): texts(rounds[results.keys.round], whole),
        words.succeeded: texts(rounds["success"], yes_no),
        "Steps": texts(rounds["steps"], whole),
        **({"Score": texts(rounds["score"], number)} if "score" in rounds else {}),
        **{heading: cells[:most] for heading, cells in chapter.columns.items()},
    }
    kept = {heading: cells for heading, cells in columns.items() if set(cells) - {MISSING}}
    rows = list(zip(*kept.values(), strict=True))
    return Table("rounds", f"Every {words.one}", list(kept), rows, words=2)
