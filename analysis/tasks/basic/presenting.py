"""A task's rounds need nothing of their own."""

from analysis.report.blocks import Chapter
from analysis.results.record import Results


def chapter(results: Results) -> Chapter:
    return Chapter()
