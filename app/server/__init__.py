"""The process that serves the application."""
