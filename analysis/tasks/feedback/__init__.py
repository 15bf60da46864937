"""The dog's part of the report: its baselines, scores, figures and sentences."""
