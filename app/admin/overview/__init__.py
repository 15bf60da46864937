"""The study at a glance."""
