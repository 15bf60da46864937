"""Showing versus doing, after Ho, Littman, MacGlashan, Cushman and Austerweil (2016)."""
