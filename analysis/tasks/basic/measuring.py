"""A task's rounds need nothing of their own."""

from analysis.results.kinds import Measures

MEASURES = Measures()
