"""The meadow in the report."""
