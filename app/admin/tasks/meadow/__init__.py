"""The meadow on the dashboard."""
