"""Prolific: its links and its API."""
