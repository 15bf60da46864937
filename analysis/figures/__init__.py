"""The report's figures. Each takes `Results` and returns a matplotlib figure."""
