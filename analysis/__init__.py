"""Tables in; statistics, figures and the report out."""
