"""Recruiting and the payment ledger."""
