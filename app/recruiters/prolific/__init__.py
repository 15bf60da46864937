"""Prolific: its links, its API, the study's listing there, and its submissions."""
