"""Tables, queries, the step writer and the export."""
