"""The figures that every task shares. Each takes `Results` and a width in inches."""
