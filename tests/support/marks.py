"""Marks that several test modules share."""

import pytest

# The collector may dispose of another test's leftovers at any moment, and those are not at issue.
without_warnings = pytest.mark.filterwarnings(
    "error", "default::ResourceWarning", "default::pytest.PytestWarning"
)
