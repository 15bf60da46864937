"""Baselines and replays, worked out in a process of their own."""
