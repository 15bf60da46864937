"""Taxi on the dashboard."""
