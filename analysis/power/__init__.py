"""Power and sample size, by simulating the design and running the report's own test."""
