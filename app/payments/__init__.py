"""Bonuses and part payments, and the ledger that sees each of them paid once."""
