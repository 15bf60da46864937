"""A data set in; every number of the report out, as DataFrames and plain records."""
