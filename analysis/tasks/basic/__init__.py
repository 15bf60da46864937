"""The report of a task that brings none of its own."""
