"""Taxi in the report."""
