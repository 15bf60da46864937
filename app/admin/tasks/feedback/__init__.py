"""The dog on the dashboard."""
