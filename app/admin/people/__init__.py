"""The list of participants, and each one's pages."""
