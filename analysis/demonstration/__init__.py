"""Figures for teaching by demonstration, and the comparison with Walsh and Goschin (2012)."""
