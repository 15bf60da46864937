"""What each kind of task adds to the report. `analysis.results.kinds` says how."""
