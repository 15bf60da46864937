"""The paper's two mixed models, and intervals that respect several dogs a person."""
