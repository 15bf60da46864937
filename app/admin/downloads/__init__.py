"""The export and the report, prepared for download."""
