"""Questions as a stored study has them."""

SEPARATOR = " | "
"""Between the options of an answer that has several."""
